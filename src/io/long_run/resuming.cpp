/// Declares the checkpoint options, and reconciles a resumed run's parameters with its run file.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "lockstep/error.hpp"
#include "lockstep/io/long_run.hpp"
#include "lockstep/random/stream.hpp"

namespace lockstep::io {

Parameters parameters_of(CheckpointSettings& settings, const std::string& unit) {
  return in_group(
      "Run file and checkpoints",
      {{"output", "The run file, which is also the checkpoint",
        file_name(settings.output, "a file name such as run.h5")},
       {"checkpoint-every",
        "The number of " + unit +
            " between checkpoints; 0 saves one every ten minutes, or less often if saving is slow",
        whole(settings.every, {0, random::kSteps})},
       {"resume", "Continue from the run file", on_off(settings.resume)},
       {"resume-or-start", "Continue from the run file if it exists, and otherwise start a new run",
        on_off(settings.resume_or_start)},
       overwrite_parameter(settings.overwrite),
       {"max-time", "Save a checkpoint and stop, with status 3, before this much time is up",
        duration(settings.max_time)}});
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

void resume_parameters(const RunFileReader& file, const Parameters& parameters) {
  resume_parameters(file, parameters, left_out(parameters));
}

std::uint64_t random_key(const Parameters& parameters, reduce::Digest start, const Names& except) {
  std::set<std::string> lines;  // Sorted, so that the order of the declarations doesn't matter.
  for (const Parameter& parameter : parameters) {
    const std::string text = to_text(parameter.binding.value());
    if (parameter.role == Role::physics && !except.contains(parameter.name) &&
        text != parameter.implied) {
      lines.insert(fmt::format("{}={}", parameter.name, text));
    }
  }
  return random::make_key(start.value, fmt::format("{}", fmt::join(lines, "\n")));
}

void store_key(RunFileWriter& file, std::uint64_t key) { file.set("random_key", key); }

std::uint64_t stored_key(const RunFileReader& file) {
  return file.whole(file.has("random_key") ? "random_key" : "parameters/seed");
}

}  // namespace lockstep::io
