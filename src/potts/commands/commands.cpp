#include "potts/commands/commands.hpp"

#include "tools/old_command.hpp"

namespace lockstep::potts {

io::CommandGroup commands() {
  return {"potts",
          "Potts models of sequence alignments, and contact prediction",
          {app::adapt("potts fit", "Fit a model to an alignment, and score its contacts",
                      app::make_potts_fit()),
           app::adapt("potts generate", "Make an alignment with planted contacts",
                      app::make_potts_generate())}};
}

}  // namespace lockstep::potts
