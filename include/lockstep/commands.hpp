/// Every command of the `lockstep` program, for any front end.
#pragma once

#include <string_view>
#include <vector>

#include "lockstep/io/command.hpp"

namespace lockstep {

/// Returns each application's commands, followed by the tools, with all options at their defaults.
std::vector<io::CommandGroup> command_groups();

/// Returns the command of this name, such as "gauge run". Throws an `InputError` if there is none.
io::Command find_command(std::string_view name);
/// The same for a new simulation of a kind such as "gauge Field".
io::Steered find_steered(std::string_view name);

}  // namespace lockstep
