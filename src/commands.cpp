/// Lists the commands of all applications and tools.

#include "lockstep/commands.hpp"

#include "gauge/commands/commands.hpp"
#include "inflation/commands/commands.hpp"
#include "io/text/strings.hpp"
#include "lockstep/error.hpp"
#include "md/commands/commands.hpp"
#include "potts/commands/commands.hpp"
#include "sparse/commands/commands.hpp"
#include "tools/commands.hpp"

namespace lockstep {

std::vector<io::CommandGroup> command_groups() {
  return {gauge::commands(), sparse::commands(),    potts::commands(),
          md::commands(),    inflation::commands(), tools::commands()};
}

io::Command find_command(std::string_view name) {
  for (io::CommandGroup& group : command_groups()) {
    for (io::Command& command : group.commands) {
      if (command.name == name) {
        return std::move(command);
      }
    }
  }
  throw InputError("there is no command " + io::in_quotes(name));
}

}  // namespace lockstep
