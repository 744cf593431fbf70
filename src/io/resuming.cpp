/// A long run's parameters, and those that its run file holds.
#include <fmt/format.h>

#include "lockstep/error.hpp"
#include "lockstep/io/long_run.hpp"
#include "lockstep/random/stream.hpp"

namespace lockstep::io {

Parameters parameters_of(CheckpointSettings& settings, const std::string& unit) {
  return {{"output", "The run file, which is also the checkpoint",
           text(settings.output, "a file name such as run.h5")},
          {"checkpoint-every",
           "How many " + unit + " lie between checkpoints; 0 for one every ten minutes",
           whole(settings.every, {0, random::kSteps})},
          {"resume", "Go on from the run file, if there is one", on_off(settings.resume)},
          overwrite_parameter(settings.overwrite),
          {"max-time", "Save a checkpoint and stop, with status 3, before this much time is up",
           duration(settings.max_time)}};
}

void inherit(const RunFileReader& file, const Parameters& parameters, const Names& names) {
  for (const Parameter& parameter : parameters) {
    const std::string name = "parameters/" + parameter.name;
    if (parameter.role != Role::local && names.contains(parameter.name) && file.has(name)) {
      // An empty text means that none was given.
      if (const std::string text = to_text(file.get(name)); !text.empty()) {
        parameter.set(text, fmt::format("{}: {}", file.path(), parameter.name));
      }
    }
  }
}

void require_same_physics(const RunFileReader& file, const Parameters& parameters) {
  std::string changes;
  for (const Parameter& parameter : parameters) {
    if (parameter.role != Role::physics) {
      continue;
    }
    const std::string name = "parameters/" + parameter.name;
    const bool is_implied = !parameter.implied.empty() && !file.has(name);
    const std::string stored = is_implied ? parameter.implied : to_text(file.get(name));
    const std::string asked = to_text(parameter.binding.value());
    if (stored != asked) {
      changes += fmt::format("{}{} was {} and is now {}", changes.empty() ? "" : "; ",
                             parameter.name, stored, asked);
    }
  }
  if (!changes.empty()) {
    throw InputError(
        fmt::format("{}: cannot resume with changed physics: {}", file.path(), changes));
  }
}

void resume_parameters(const RunFileReader& file, const Parameters& parameters,
                       const Names& unset) {
  inherit(file, parameters, unset);
  require_same_physics(file, parameters);
}

}  // namespace lockstep::io
