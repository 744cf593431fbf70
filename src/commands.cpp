/// Lists the commands of all applications and tools.

#include "lockstep/commands.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "gauge/commands/commands.hpp"
#include "inflation/commands/commands.hpp"
#include "io/text/strings.hpp"
#include "lockstep/error.hpp"
#include "md/commands/commands.hpp"
#include "potts/commands/commands.hpp"
#include "sparse/commands/commands.hpp"
#include "tools/commands.hpp"

namespace lockstep {
namespace {

/// Each group's first word, by which a command is found without making the other groups' tables.
constexpr std::array<std::pair<std::string_view, io::CommandGroup (*)()>, 6> kGroups{
    {{"gauge", gauge::commands},
     {"sparse", sparse::commands},
     {"potts", potts::commands},
     {"md", md::commands},
     {"inflation", inflation::commands},
     {"", tools::commands}}};

/// The last group takes any name.
io::CommandGroup group_of(std::string_view name) {
  return std::ranges::find_if(kGroups,
                              [&](const auto& group) { return name.starts_with(group.first); })
      ->second();
}

}  // namespace

std::vector<io::CommandGroup> command_groups() {
  std::vector<io::CommandGroup> groups;
  groups.reserve(kGroups.size());
  for (const auto& [word, make_group] : kGroups) {
    groups.push_back(make_group());
  }
  return groups;
}

io::Command find_command(std::string_view name) {
  for (io::Command& command : group_of(name).commands) {
    if (command.name == name) {
      return std::move(command);
    }
  }
  throw InputError("there is no command " + io::in_quotes(name));
}

io::Steered find_steered(std::string_view name) {
  for (const auto& make : group_of(name).steered) {
    if (io::Steered steered = make(); steered.start.name == name) {
      return steered;
    }
  }
  throw InputError("there is no simulation " + io::in_quotes(name));
}

}  // namespace lockstep
