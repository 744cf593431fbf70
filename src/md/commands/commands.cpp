#include "md/commands/commands.hpp"

#include "tools/old_command.hpp"

namespace lockstep::md {

io::CommandGroup commands() {
  return {
      "md",
      "Molecular dynamics in implicit solvent",
      {app::adapt("md energy", "A structure's energy, term by term, and its forces",
                  app::make_md_energy()),
       app::adapt("md minimize", "Relax a structure to a local minimum", app::make_md_minimize()),
       app::adapt("md run", "Langevin or Verlet dynamics", app::make_md_run())}};
}

}  // namespace lockstep::md
