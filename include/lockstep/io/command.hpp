/// A command: named options, and one function from them to a report. A front end sets the options,
/// makes a context, calls `run_command`, and shows the report.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "lockstep/comm/context.hpp"
#include "lockstep/io/command_line.hpp"
#include "lockstep/io/observer.hpp"
#include "lockstep/io/report.hpp"

namespace lockstep::io {

/// A command of the `lockstep` program. Its members are bound to one set of options, which begin at
/// their defaults. Copies of a command share those options.
struct Command {
  std::string name;  ///< The words that follow `lockstep`, such as "gauge run".
  std::string help;
  Parameters parameters;
  std::vector<Argument> arguments;
  std::function<Report(const comm::Context&, const Observer&)> run;
  /// Applies any of the command's options that choose the device. Call `adjust` after setting the
  /// options and before making the context.
  std::function<void(comm::ContextOptions&)> adjust = [](comm::ContextOptions& /*options*/) {};
};

/// The definition of a command whose options are a struct, for `make_command`.
template <class Options>
struct CommandDefinition {
  std::string name;
  std::string help;
  std::function<Parameters(Options&)> parameters;  ///< Binds the options. Null if there are none.
  /// Binds the positional arguments. Null if there are none.
  std::function<std::vector<Argument>(Options&)> arguments;
  /// Calls the library's function for the task, and describes its result.
  std::function<Report(const comm::Context&, const Options&, const Observer&)> run;
  std::function<void(const Options&, comm::ContextOptions&)> adjust;  ///< Usually null.
};

/// Returns a command that owns a default-constructed `Options`.
template <class Options>
Command make_command(CommandDefinition<Options> definition) {
  const auto options = std::make_shared<Options>();
  Command command{std::move(definition.name), std::move(definition.help)};
  if (definition.parameters) {
    command.parameters = definition.parameters(*options);
  }
  if (definition.arguments) {
    command.arguments = definition.arguments(*options);
  }
  command.run = [options, run = std::move(definition.run)](const comm::Context& context,
                                                           const Observer& observer) {
    return run(context, *options, observer);
  };
  if (definition.adjust) {
    command.adjust = [options, adjust = std::move(definition.adjust)](
                         comm::ContextOptions& chosen) { adjust(*options, chosen); };
  }
  return command;
}

/// The commands that begin with one word, such as those of an application.
struct CommandGroup {
  std::string name;  ///< Empty for commands of a single word.
  std::string help;
  std::vector<Command> commands;
};

/// Runs a command, and adds the entries that every report has: `warnings`, `backend`, `device`,
/// `ranks`, `transport` and `peak_bytes`. A run that stops at a checkpoint gives a report with
/// `stopped` and status 3. Every rank makes the call.
Report run_command(const Command& command, const comm::Context& context,
                   const Observer& observer = {});

}  // namespace lockstep::io
