/// Lists the tools' commands.

#include "tools/commands.hpp"

namespace lockstep::tools {

io::CommandGroup commands() {
  return {.commands = {bench_command(), check_command(), info_command(), traffic_command()}};
}

}  // namespace lockstep::tools
