/// Turns the members of a simulation's class into the commands and properties of a `Steered`.
#pragma once

#include <memory>
#include <optional>
#include <type_traits>
#include <utility>
#include <variant>

#include "lockstep/error.hpp"
#include "lockstep/io/command.hpp"

namespace lockstep::io {

/// Everything that this object and its copies make shares one `Simulation`.
template <class Simulation>
class Methods {
 public:
  /// Returns the command that constructs the simulation, from a context, options and an observer.
  template <class Options>
  [[nodiscard]] Command start(CommandDefinition<Options> definition) const {
    definition.run = [slot = slot_](const comm::Context& context, const Options& options,
                                    const Observer& observer) {
      slot->emplace(context, options, observer);
      return Report();
    };
    return make_command(std::move(definition));
  }

  /// Returns the command that calls `run(simulation, options, observer)`, which returns a report or
  /// nothing.
  template <class Options, class Run>
  [[nodiscard]] Command method(CommandDefinition<Options> definition, Run run) const {
    constexpr bool kHasResult =
        !std::is_void_v<std::invoke_result_t<Run, Simulation&, const Options&, const Observer&>>;
    definition.run = [self = *this, run](const comm::Context& /*context*/, const Options& options,
                                         const Observer& observer) {
      if constexpr (!kHasResult) {
        run(self.started(), options, observer);
        return Report();
      } else {
        return run(self.started(), options, observer);
      }
    };
    Command command = make_command(std::move(definition));
    command.has_result = kHasResult;
    return command;
  }

  /// Returns the method set_NAME, which passes `set` the name of a file that `holds` a kind of
  /// data.
  [[nodiscard]] Command setter(const std::string& name, const std::string& help,
                               const std::string& holds,
                               void (Simulation::*set)(const std::string&)) const {
    return method<std::string>(
        {.name = "set_" + name,
         .help = "Replace the " + name,
         .arguments = [=](std::string& path) -> std::vector<Argument> {
           return {{.name = name, .help = help, .value = &path, .holds = holds}};
         }},
        [set](Simulation& simulation, const std::string& path, const Observer& /*observer*/) {
          (simulation.*set)(path);
        });
  }

  /// Returns the method `save`, which passes `save` its output and whether to overwrite that.
  [[nodiscard]] Command saver(const std::string& help,
                              void (Simulation::*save)(const CheckpointSettings&,
                                                       const Observer&)) const {
    return method<CheckpointSettings>(
        {.name = "save",
         .help = help,
         .parameters = [](CheckpointSettings& file) -> Parameters {
           return {overwrite_parameter(file.overwrite)};
         },
         .arguments = [](CheckpointSettings& file) -> std::vector<Argument> {
           return {{"FILE", "The file to write", &file.output}};
         }},
        [save](Simulation& simulation, const CheckpointSettings& file, const Observer& observer) {
          (simulation.*save)(file, observer);
        });
  }

  /// Completes a property with `get(simulation)`, which returns `Json` or `Data`.
  template <class Get>
  [[nodiscard]] Property property(Property property, Get get) const {
    property.get = [self = *this, get] {
      Report report;
      auto value = get(self.started());
      if constexpr (std::is_same_v<decltype(value), Data>) {
        report.data["value"] = [value = std::move(value)] { return value; };
      } else {
        report.json["value"] = std::move(value);
      }
      return report;
    };
    return property;
  }

 private:
  [[nodiscard]] Simulation& started() const {
    std::optional<Simulation>& slot = *slot_;
    if (!slot) {
      throw Error("the simulation has not been started");
    }
    return *slot;
  }

  std::shared_ptr<std::optional<Simulation>> slot_ = std::make_shared<std::optional<Simulation>>();
};

}  // namespace lockstep::io
