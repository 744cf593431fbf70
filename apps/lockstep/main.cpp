/// The `lockstep` program. It parses the command line, runs the library's command of that name, and
/// prints its report.
#include <algorithm>
#include <cstdio>
#include <map>

#include "lockstep/comm/world.hpp"
#include "lockstep/commands.hpp"
#include "lockstep/error.hpp"
#include "lockstep/exec/signals.hpp"
#include "lockstep/version.hpp"

namespace lockstep {
namespace {

/// The options that every command takes.
struct CommonOptions {
  comm::ContextOptions context;
  bool json = false;
};

/// The program's command-line syntax, and the commands that the syntax can select.
struct Menu {
  io::Usage usage;
  std::map<std::string, io::Command> commands;  ///< By name.
};

Menu make_menu(CommonOptions& options) {
  Menu menu{{.name = "lockstep",
             .help = "Lockstep: the same bits on any number of GPUs.",
             .version = "lockstep " + build().version}};
  io::Parameters common = io::parameters_of(options.context);
  common.push_back({"json", "Print the result as one JSON object", io::on_off(options.json)});
  for (const io::CommandGroup& group : command_groups()) {
    io::Usage& parent = group.name.empty()
                            ? menu.usage
                            : menu.usage.commands.emplace_back(io::Usage{group.name, group.help});
    for (const io::Command& command : group.commands) {
      const std::string last_word = command.name.substr(command.name.rfind(' ') + 1);
      parent.commands.push_back(
          {last_word, command.help, io::joined(command.parameters, common), command.arguments});
      menu.commands.emplace(command.name, command);
    }
  }
  return menu;
}

/// Whether a signal can stop the command at a checkpoint.
bool keeps_run_file(const io::Selection& selection) {
  const io::Parameters& parameters = selection.command->parameters;
  return std::ranges::count(parameters, "resume", &io::Parameter::name) > 0 &&
         !selection.unset.contains("output");
}

void print(const std::string& text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) < text.size() || std::fflush(stdout) != 0) {
    throw Error("could not write to standard output");
  }
}

int execute(const comm::Communicator& ranks, std::span<char*> words) {
  CommonOptions options;
  const Menu menu = make_menu(options);
  const std::optional<io::Selection> selection = read_command_line(ranks, menu.usage, words);
  if (!selection) {
    return 0;
  }
  if (!keeps_run_file(*selection)) {
    exec::StopSignals::release();
  }
  const io::Command& command = menu.commands.at(selection->name);
  command.adjust(options.context);
  const comm::Context context(ranks, options.context);
  const io::Report report = run_command(command, context, io::console(ranks, "lockstep"));
  ranks.on_root([&] { print(options.json ? report.as_json() : report.as_table()); });
  return report.status;
}

}  // namespace
}  // namespace lockstep

int main(int argc, char** argv) {
  const lockstep::exec::StopSignals signals;
  return lockstep::comm::run_program("lockstep", [&](const lockstep::comm::Communicator& ranks) {
    return lockstep::execute(ranks, std::span(argv, argc));
  });
}
