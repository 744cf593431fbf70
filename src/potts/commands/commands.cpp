/// Lists the commands that begin with `lockstep potts`.
#include "potts/commands/commands.hpp"

namespace lockstep::potts {

io::CommandGroup commands() {
  return {"potts",
          "Potts models of sequence alignments: contacts, mutation effects and samples",
          {fit_command(), score_command(), sample_command(), generate_command()}};
}

}  // namespace lockstep::potts
