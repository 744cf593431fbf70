/// The list of the gauge commands.
#include "gauge/commands/commands.hpp"

namespace lockstep::gauge {

io::CommandGroup commands() {
  return {"gauge",
          "Lattice gauge theory",
          {run_command(), measure_command(), flow_command(), loops_command(), correlators_command(),
           convert_command()},
          {steered_field}};
}

}  // namespace lockstep::gauge
