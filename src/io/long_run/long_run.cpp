/// Implements `LongRun`: decides when to save a checkpoint and when to stop, and times the steps.

#include "lockstep/io/long_run.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "exec/clock.hpp"
#include "exec/share.hpp"
#include "io/long_run/checkpoints.hpp"
#include "io/long_run/side_outputs.hpp"
#include "io/long_run/stopping.hpp"
#include "lockstep/error.hpp"
#include "lockstep/exec/signals.hpp"

namespace lockstep::io {
namespace {

using exec::seconds_since;
using exec::WallClock;

constexpr double kDefaultIntervalSeconds = 600;
/// `next_stop` doubles its batch of steps whenever a batch takes less time than this.
constexpr double kMinBatchSeconds = 0.2;

}  // namespace

struct LongRun::State {
  State(const comm::Context& context, const CheckpointSettings& settings, RunKind run_kind,
        Observer run_observer)
      : ranks(&context.ranks()),
        settings(settings),
        kind(std::move(run_kind)),
        observer(std::move(run_observer)),
        log(observer),
        claim(claim_run_file(*ranks, settings.output, kind.inputs, log)),
        checkpoints(context, settings, kind.application),
        outputs(context, settings, kind, log) {}

  /// Whether another step and a checkpoint might pass `max_time`. The margin is generous: either
  /// may take longer than any so far, and a measurement that hasn't run yet may take much longer.
  [[nodiscard]] bool is_near_time_limit() const {
    return is_time_up(settings, 2 * (step_seconds + saving_seconds));
  }

  [[nodiscard]] int own_cause_to_stop() const {
    if (is_near_time_limit()) {
      return kTimeIsUp;
    }
    return observer.asks_to_stop && observer.asks_to_stop() ? kCallerAsked
                                                            : exec::StopSignals::received();
  }

  [[nodiscard]] bool is_checkpoint_due() const {
    if (settings.every > 0) {
      return done / settings.every > saved_at / settings.every;
    }
    constexpr double kWorkPerSave = 9;  // Saving then takes at most a tenth of the time.
    const double interval = std::max(kDefaultIntervalSeconds, kWorkPerSave * saving_seconds);
    return !settings.output.empty() && ranks->any(seconds_since(last_saved) > interval);
  }

  void save(const WriteState& write, bool is_start = false) {
    const WallClock::time_point start = WallClock::now();
    const auto write_all = [&](RunFileWriter& file) {
      if (!kind.command.empty()) {
        file.set("command", kind.command);
      }
      write(file);
      outputs.write(file);
    };
    if (is_start) {
      checkpoints.save_start(write_all);
    } else {
      checkpoints.save(write_all);
    }
    outputs.commit();
    saving_seconds = std::max(saving_seconds, seconds_since(start));
    last_saved = WallClock::now();
    saved_at = done;
    has_new_controls = false;
  }

  void save_or_stop() {
    const std::uint64_t cause = ranks->max_whole(own_cause_to_stop());
    if (cause != 0 || is_checkpoint_due()) {
      save(schedule.write);
    }
    if (cause != 0 && cause != kCallerAsked && settings.output.empty()) {
      throw Error(
          fmt::format("ended by {}, and without --output nothing is kept", name_of_cause(cause)));
    }
    if (cause != 0 && settings.output.empty()) {
      throw Stopped(fmt::format("stopped by the caller after {} {}", done, kind.unit));
    }
    if (cause != 0) {
      throw Stopped(
          fmt::format("stopped by {} after {} {}, at a checkpoint in {}; --resume goes on",
                      name_of_cause(cause), done, kind.unit, settings.output));
    }
  }

  /// What comes before the first step is set-up, and isn't timed.
  void hold_clock_until_first_step() {
    if (done == schedule.done) {
      began = step_began = WallClock::now();
    }
  }

  void show(std::string detail) const {
    observer.progress({done, schedule.total, kind.unit, std::move(detail), schedule.may_end_early});
  }

  [[nodiscard]] Effort effort() const { return {schedule.done, ranks->max(seconds)}; }

  const comm::Communicator* ranks;
  CheckpointSettings settings;
  RunKind kind;
  Observer observer;
  Log log;
  std::optional<OutputClaim> claim;
  Checkpoints checkpoints;
  SideOutputs outputs;
  std::string resumed_from;  ///< Empty for a fresh run.

  /// Whether a resumed run was given a control parameter that its file lacks, such as a `discard`.
  bool has_new_controls = false;
  Schedule schedule;
  std::uint64_t done = 0;
  std::uint64_t saved_at = 0;
  std::uint64_t batch_steps = 1;
  /// Where the last `next_stop`'s batch ends, unless it was cut short.
  std::uint64_t batch_end = 0;

  WallClock::time_point began;
  WallClock::time_point step_began;
  WallClock::time_point last_saved = WallClock::now();
  double seconds = 0;
  double step_seconds = 0;
  double saving_seconds = 0;
};

LongRun::LongRun(const comm::Context& context, const CheckpointSettings& settings, RunKind kind,
                 Observer observer)
    : state_(std::make_unique<State>(context, settings, std::move(kind), std::move(observer))) {}

LongRun::~LongRun() = default;

void LongRun::open(const std::function<void(const RunFileReader*)>& start) {
  const RunKind& kind = state_->kind;
  const auto resume = [&](const RunFileReader& file) {
    if (const std::string stored = kind.command.empty() ? "" : to_text(file.get("command"));
        stored != kind.command) {
      throw InputError(fmt::format("{0}: is from {1} {2}, which {1} {3} can't resume", file.path(),
                                   kind.application, stored, kind.command));
    }
    state_->outputs.read(file);
    start(&file);
    state_->resumed_from = file.path();
  };
  const WallClock::time_point before = WallClock::now();
  const bool is_resumed = state_->checkpoints.restore(resume, state_->log);
  // The time to read a checkpoint is the best estimate of the time to save one, until the first
  // save.
  state_->saving_seconds = seconds_since(before);
  if (!is_resumed) {
    if (state_->settings.resumes()) {
      state_->log.note(state_->settings.output + " doesn't exist yet, so the run starts afresh");
    }
    start(nullptr);
  }
}

void LongRun::open(const Parameters& parameters,
                   const std::function<void(const RunFileReader*)>& start) {
  refuse_bare_resume(*state_->ranks, state_->settings, parameters, state_->kind.inputs);
  open([&](const RunFileReader* file) {
    state_->has_new_controls =
        file != nullptr && std::ranges::any_of(parameters, [&](const Parameter& parameter) {
          const std::string name = "parameters/" + parameter.name;
          return parameter.role == Role::control && parameter.is_given() &&
                 !(file->has(name) && file->get(name) == parameter.binding.value());
        });
    start(file);
  });
}

ClaimedOutput LongRun::claim(const SideOutput& output) { return state_->outputs.claim(output); }

void LongRun::write_output(const std::string& name,
                           const std::function<void(const std::string&)>& write) {
  state_->outputs.stage(name, write);
}

const Log& LongRun::log() const { return state_->log; }

void LongRun::begin(Schedule schedule) {
  State& state = *state_;
  const std::string& unit = state.kind.unit;
  if (!schedule.write || schedule.grain == 0 || schedule.first_batch == 0) {
    throw Error("a long run's schedule needs a `write`, and a grain and a first batch above 0");
  }
  if (state.settings.overwrite && state.settings.output.empty() && state.outputs.empty()) {
    throw InputError("--overwrite has no effect without an output");
  }
  if (schedule.done > schedule.total) {
    throw InputError(fmt::format("{}: already holds {} {}, more than the {} asked for",
                                 state.resumed_from, schedule.done, unit, schedule.total));
  }
  if (state.observer.begins) {
    state.observer.begins();
  }
  if (schedule.done > 0) {
    state.log.note(fmt::format("going on from {} {}", schedule.done, unit));
  }
  state.settings.every = exec::round_up(state.settings.every, schedule.grain);
  state.done = state.saved_at = schedule.done;
  state.batch_steps = schedule.first_batch;
  state.schedule = std::move(schedule);
  if (state.resumed_from.empty() && state.done < state.schedule.total) {
    state.save(state.schedule.write, true);
  } else if (state.outputs.has_unsaved_records()) {
    state.save(state.schedule.write);
  }
  state.show("");
  state.hold_clock_until_first_step();
}

std::uint64_t LongRun::next_stop(std::uint64_t done) {
  const std::uint64_t every = state_->settings.every;
  const std::uint64_t total = state_->schedule.total;
  state_->hold_clock_until_first_step();
  state_->batch_end = done + state_->batch_steps;
  return std::min({state_->batch_end, total, every > 0 ? (done / every + 1) * every : total});
}

void LongRun::reached(std::uint64_t done) {
  State& state = *state_;
  state.seconds = seconds_since(state.began);
  if (done <= state.done) {
    return;
  }
  const double seconds = seconds_since(state.step_began);
  if (state.done > state.schedule.done) {  // The first step includes warm-up.
    state.step_seconds = std::max(state.step_seconds, seconds);
  }
  if (done == state.batch_end && state.ranks->max(seconds) < kMinBatchSeconds) {
    state.batch_steps *= 2;
  }
  state.done = done;
  if (done < state.schedule.total) {
    state.save_or_stop();
  }
  state.show(state.schedule.describe ? state.schedule.describe() : "");
  state.step_began = WallClock::now();
}

void LongRun::save() {
  state_->save(state_->schedule.write);
  state_->hold_clock_until_first_step();
}

Effort LongRun::finish() {
  if (state_->done > state_->saved_at || !state_->checkpoints.is_intact() ||
      state_->has_new_controls || state_->outputs.has_unsaved_records()) {
    save();
  }
  state_->outputs.commit();
  return state_->effort();
}

Effort LongRun::finish(const WriteState& write) {
  state_->save(write);
  return state_->effort();
}

}  // namespace lockstep::io
