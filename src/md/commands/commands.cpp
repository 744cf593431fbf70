/// The list of the `md` commands.
#include "md/commands/commands.hpp"

namespace lockstep::md {

io::CommandGroup commands() {
  return {.name = "md",
          .help = "Molecular dynamics in explicit or implicit solvent",
          .commands = {energy_command(), minimize_command(), dynamics_command()},
          .steered = {steered_dynamics}};
}

}  // namespace lockstep::md
