#include "lockstep/io/checkpoints.hpp"

#include <fmt/format.h>

#include "exec/share.hpp"
#include "lockstep/error.hpp"
#include "lockstep/random/stream.hpp"
#include "lockstep/version.hpp"

namespace lockstep::io {
namespace {

constexpr std::chrono::minutes kDefaultInterval{10};

/// The promise of equal bits holds for one version, back end and device model.
void note_changed_platform(const comm::Context& context, const RunFileReader& file,
                           const Notify& notify) {
  const auto describe = [](const Value& version, const Value& backend, const Value& device) {
    return fmt::format("version {} with {} on {}", to_text(version), to_text(backend),
                       to_text(device));
  };
  const std::string then = describe(file.get("version"), file.get("backend"), file.get("device"));
  const std::string now = describe(build().version, to_string(context.device().backend()),
                                   context.ranks().broadcast(context.device().name()));
  if (then != now) {
    notify(
        fmt::format("{} was written by {}, and this is {}: the bits may differ from those of an "
                    "uninterrupted run",
                    file.path(), then, now));
  }
}

}  // namespace

Notify print_notices(const comm::Communicator& ranks, std::string program) {
  return [is_root = ranks.is_root(), program = std::move(program)](const std::string& notice) {
    if (is_root) {
      // Unlike fmt::print, this doesn't throw, so a lost log can't end a run.
      std::fputs(fmt::format("{}: {}\n", program, notice).c_str(), stderr);
    }
  };
}

Parameters parameters_of(CheckpointSettings& settings) {
  return {
      {"output", "The run file, which is also the checkpoint",
       text(settings.output, "a file name such as run.h5")},
      {"checkpoint-every", "Updates or iterations between checkpoints; 0 for one every ten minutes",
       whole(settings.every, {0, random::kSteps})},
      {"resume", "Go on from the run file, if there is one", on_off(settings.resume)},
      {"overwrite", "Replace existing output", on_off(settings.overwrite)},
      {"max-time", "Save a checkpoint and stop, with status 3, before this much time is up",
       duration(settings.max_time)}};
}

Checkpoints::Checkpoints(const comm::Context& context, CheckpointSettings settings,
                         std::string application)
    : context_(&context), settings_(std::move(settings)), application_(std::move(application)) {
  const std::string& path = settings_.output;
  if (settings_.resume && settings_.overwrite) {
    throw InputError("--resume keeps the run file and --overwrite replaces it: give one of them");
  }
  if (path.empty()) {
    if (settings_.resume || settings_.every > 0 || settings_.max_time > 0) {
      throw InputError(
          "--max-time, --resume and --checkpoint-every need a run file: give --output RUN.h5");
    }
    return;
  }
  check_output(context.ranks(), path, true);
  settings_.output = link_target(context.ranks(), path);
  for (const std::string& generation : {path, previous_path(path)}) {
    if (!settings_.resume && !settings_.overwrite && exists(context.ranks(), generation)) {
      throw InputError(generation +
                       ": already exists; give --resume to go on, or --overwrite to replace it");
    }
  }
}

bool Checkpoints::restore(const std::function<void(const RunFileReader&)>& load,
                          const Notify& notify) {
  std::string damage;
  for (const std::string& path : {settings_.output, previous_path(settings_.output)}) {
    if (!settings_.resume || !exists(context_->ranks(), path)) {
      continue;
    }
    try {
      const RunFileReader file(*context_, path, application_);
      load(file);
      note_changed_platform(*context_, file, notify);
    } catch (const DamagedFile& error) {
      damage += fmt::format("{}{}", damage.empty() ? "" : "; and ", error.what());
      continue;
    }
    if (!damage.empty()) {
      notify(fmt::format("{}; going on from {}", damage, path));
    }
    // A damaged file must not displace the good one.
    previous_ = path == settings_.output ? Previous::rotate : Previous::leave;
    return true;
  }
  if (!damage.empty()) {
    throw DamagedFile(damage);
  }
  if (settings_.resume) {
    notify(settings_.output + " doesn't exist yet, so the run starts afresh");
  }
  return false;
}

bool Checkpoints::due(std::uint64_t step) const {
  if (settings_.output.empty()) {
    return false;
  }
  if (settings_.every > 0) {
    return step % settings_.every == 0;
  }
  return context_->ranks().any(std::chrono::steady_clock::now() - last_saved_ > kDefaultInterval);
}

std::uint64_t Checkpoints::round_interval(std::uint64_t steps) {
  return settings_.every = exec::round_up(settings_.every, steps);
}

void Checkpoints::save(const std::function<void(RunFileWriter&)>& write) {
  if (settings_.output.empty()) {
    return;
  }
  RunFileWriter file(*context_, settings_.output, application_);
  write(file);
  file.commit(previous_);
  previous_ = Previous::rotate;
  last_saved_ = std::chrono::steady_clock::now();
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

}  // namespace lockstep::io
