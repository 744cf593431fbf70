/// Lists the commands that begin with `lockstep potts`.
#include "potts/commands/commands.hpp"

namespace lockstep::potts {

io::CommandGroup commands() {
  return {"potts",
          "Potts models of sequence alignments, and contact prediction",
          {fit_command(), generate_command()}};
}

}  // namespace lockstep::potts
