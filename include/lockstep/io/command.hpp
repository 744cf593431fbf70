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
  bool has_result = true;  ///< A method that only changes its simulation has none.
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

/// A value that a `Steered` simulation shows at any time.
struct Property {
  std::string name;
  std::string help;
  /// "INTEGER", "NUMBER", "COMPLEX" or "TEXT" for a value in the JSON, or else a `Data::kind`.
  std::string type;
  /// Returns a report whose JSON or whose data have the value, under the key "value".
  std::function<Report()> get;
  bool is_collective = false;  ///< Whether every rank must ask for it.
};

/// A simulation that stays on the device between calls, for a front end whose user steers it. All
/// members share one simulation, which `start` makes. Its context must outlive them.
struct Steered {
  Command start;  ///< Its name is the simulation's, such as "gauge Field".
  /// Returns the commands on the simulation, with their options at the defaults. Their names are
  /// single words.
  std::function<std::vector<Command>()> methods;
  std::vector<Property> properties;
};

/// The commands that begin with one word, such as those of an application.
struct CommandGroup {
  std::string name;  ///< Empty for commands of a single word.
  std::string help;
  std::vector<Command> commands;
  /// Each function returns a new simulation of one kind, which has not started.
  std::vector<std::function<Steered()>> steered;
};

/// Runs a command, and adds the entries that every report has: `warnings`, `backend`, `device`,
/// `ranks`, `transport` and `peak_bytes`. A run that stops at a checkpoint gives a report with
/// `stopped` and status 3. Every rank makes the call.
Report run_command(const Command& command, const comm::Context& context,
                   const Observer& observer = {});

/// Works as `run_command` does, but without the notices that describe the context. It suits a
/// context's later commands.
Report run_next_command(const Command& command, const comm::Context& context,
                        const Observer& observer = {});

}  // namespace lockstep::io
