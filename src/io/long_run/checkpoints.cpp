/// Saves and rotates checkpoints, and restores the newest one that is undamaged.

#include "io/long_run/checkpoints.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "io/files/pending_file.hpp"
#include "lockstep/error.hpp"
#include "lockstep/version.hpp"

namespace lockstep::io {
namespace {

/// Warns if the version, back end or device model differs from the run file's, since equal bits are
/// promised only while all three stay the same.
void note_changed_platform(const comm::Context& context, const RunFileReader& file,
                           const Log& log) {
  const auto describe = [](const Value& version, const Value& backend, const Value& device) {
    return fmt::format("version {} with {} on {}", to_text(version), to_text(backend),
                       to_text(device));
  };
  const std::string then = describe(file.get("version"), file.get("backend"), file.get("device"));
  const std::string now = describe(build().version, to_string(context.device().backend()),
                                   context.ranks().broadcast(context.device().name()));
  if (then != now) {
    log.warn(
        fmt::format("{} was written by {}, and this is {}: the bits may differ from those of an "
                    "uninterrupted run",
                    file.path(), then, now));
  }
}

bool describes_a_run(const Parameters& parameters, const std::vector<std::string>& inputs) {
  const bool has_inputs =
      std::ranges::any_of(inputs, [](const std::string& path) { return !path.empty(); });
  return std::ranges::any_of(parameters, [&](const Parameter& parameter) {
    return parameter.is_given() &&
           (parameter.role == Role::physics || (parameter.role == Role::control && has_inputs));
  });
}

}  // namespace

void check_run_file_apart(const comm::Communicator& ranks, const std::vector<std::string>& inputs,
                          const std::string& output) {
  check_apart(ranks, inputs, {output});
  check_apart(ranks, inputs, {previous_path(output)});
}

std::optional<OutputClaim> claim_run_file(const comm::Communicator& ranks,
                                          const std::string& output,
                                          const std::vector<std::string>& inputs, const Log& log) {
  if (output.empty()) {
    return std::nullopt;
  }
  check_run_file_apart(ranks, inputs, output);
  return OutputClaim(ranks, output, true, log);
}

bool has_checkpoint(const comm::Communicator& ranks, const std::string& output) {
  return exists(ranks, output) || exists(ranks, previous_path(link_target(ranks, output)));
}

void refuse_bare_resume(const comm::Communicator& ranks, const CheckpointSettings& settings,
                        const Parameters& parameters, const std::vector<std::string>& inputs) {
  if (settings.resume && !settings.resume_or_start && !describes_a_run(parameters, inputs) &&
      !has_checkpoint(ranks, settings.output)) {
    throw InputError(settings.output +
                     ": doesn't exist, so there is nothing to resume; check the name, or give "
                     "--resume-or-start to start a new run there");
  }
}

Checkpoints::Checkpoints(const comm::Context& context, CheckpointSettings settings,
                         std::string application)
    : context_(&context), settings_(std::move(settings)), application_(std::move(application)) {
  const std::string& path = settings_.output;
  if (settings_.resumes() && settings_.overwrite) {
    throw InputError("--resume keeps the run file and --overwrite replaces it: give one of them");
  }
  if (path.empty()) {
    if (settings_.resumes() || settings_.every > 0 || settings_.max_time > 0) {
      throw InputError(
          "--max-time, --resume and --checkpoint-every need a run file: give --output RUN.h5");
    }
    return;
  }
  settings_.output = link_target(context.ranks(), path);
  for (const std::string& generation : {path, previous_path(path)}) {
    if (!settings_.resumes() && !settings_.overwrite && exists(context.ranks(), generation)) {
      throw InputError(generation +
                       ": already exists; give --resume to go on, or --overwrite to replace it");
    }
  }
}

bool Checkpoints::restore(const std::function<void(const RunFileReader&)>& load, const Log& log) {
  std::string damage;
  for (const std::string& path : {settings_.output, previous_path(settings_.output)}) {
    if (!settings_.resumes() || !exists(context_->ranks(), path)) {
      continue;
    }
    try {
      const RunFileReader file(*context_, path, application_);
      load(file);
      note_changed_platform(*context_, file, log);
    } catch (const DamagedFile& error) {
      damage += fmt::format("{}{}", damage.empty() ? "" : "; and ", error.what());
      continue;
    }
    if (!damage.empty()) {
      log.warn(fmt::format("{}; going on from {}", damage, path));
    } else if (path != settings_.output) {
      log.warn(fmt::format("{} is missing; going on from {}", settings_.output, path));
    }
    // A damaged run file must not replace the good previous checkpoint at the next save.
    previous_ = path == settings_.output ? Previous::rotate : Previous::leave;
    return true;
  }
  if (!damage.empty()) {
    throw DamagedFile(damage);
  }
  return false;
}

void Checkpoints::save(const WriteState& write) {
  if (settings_.output.empty()) {
    return;
  }
  RunFileWriter file(*context_, settings_.output, application_);
  write(file);
  file.commit(previous_);
  previous_ = Previous::rotate;
}

void Checkpoints::save_start(const WriteState& write) {
  save(write);
  previous_ = Previous::remove;
}

}  // namespace lockstep::io
