#include "lockstep/io/long_run.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <csignal>
#include <filesystem>

#include "exec/clock.hpp"
#include "exec/share.hpp"
#include "io/checkpoints.hpp"
#include "io/lock.hpp"
#include "io/pending_file.hpp"
#include "lockstep/error.hpp"
#include "lockstep/exec/signals.hpp"

namespace lockstep::io {
namespace {

using exec::seconds_since;
using exec::WallClock;

constexpr double kDefaultIntervalSeconds = 600;
/// A stride that is quicker than this doubles.
constexpr double kShortStrideSeconds = 0.2;

/// Causes of a stop are signals' numbers, and this.
constexpr int kTimeIsUp = 1000;

const char* name_of_cause(std::uint64_t cause) {
  switch (cause) {
    case SIGUSR1:
      return "SIGUSR1";
    case SIGTERM:
      return "SIGTERM";
    case SIGINT:
      return "SIGINT";
    case SIGHUP:
      return "SIGHUP";
    default:
      return "--max-time";
  }
}

/// The root holds it for all.
std::unique_ptr<Lock> lock_output(const comm::Communicator& ranks, const std::string& output,
                                  const Notify& notify) {
  std::unique_ptr<Lock> lock;
  if (!output.empty()) {
    const std::string target = link_target(ranks, output);
    ranks.on_root([&] {
      // `check_output` has the better words for a device or a pipe.
      if (std::error_code unreadable; !std::filesystem::is_other(output, unreadable)) {
        lock = std::make_unique<Lock>(target);
      }
    });
    if (ranks.any(lock && !lock->is_held())) {
      notify(output + ": its file system has no locks, so nothing keeps a second job off it");
    }
  }
  return lock;
}

}  // namespace

struct LongRun::State {
  /// Whether another step and a checkpoint, as long as the longest yet, would pass the limit.
  [[nodiscard]] bool is_late() const {
    return settings.max_time > 0 &&
           seconds_since(settings.started) + step_seconds + saving_seconds >= settings.max_time;
  }

  [[nodiscard]] bool is_checkpoint_due() const {
    if (settings.every > 0) {
      return done % settings.every == 0;
    }
    return !settings.output.empty() &&
           ranks->any(seconds_since(last_saved) > kDefaultIntervalSeconds);
  }

  void save(const WriteState& write) {
    const WallClock::time_point start = WallClock::now();
    checkpoints.save([&](RunFileWriter& file) {
      if (!kind.command.empty()) {
        file.set("command", kind.command);
      }
      write(file);
    });
    saving_seconds = std::max(saving_seconds, seconds_since(start));
    last_saved = WallClock::now();
    saved_at = done;
  }

  void save_or_stop() {
    const std::uint64_t cause =
        ranks->max_whole(is_late() ? kTimeIsUp : exec::StopSignals::received());
    if (cause != 0 || is_checkpoint_due()) {
      save(course.write);
    }
    if (cause != 0 && settings.output.empty()) {
      throw Error(
          fmt::format("ended by {}, and without --output nothing is kept", name_of_cause(cause)));
    }
    if (cause != 0) {
      throw Stopped(
          fmt::format("stopped by {} after {} {}, at a checkpoint in {}; --resume goes on",
                      name_of_cause(cause), done, kind.unit, settings.output));
    }
  }

  /// What comes before the first step is set-up, and isn't timed.
  void hold_clock_until_first_step() {
    if (done == course.done) {
      began = step_began = WallClock::now();
    }
  }

  void show(std::string detail) const {
    observer.progress({done, course.total, kind.unit, std::move(detail), course.may_end_early});
  }

  [[nodiscard]] Effort effort() const { return {course.done, ranks->max(seconds)}; }

  const comm::Communicator* ranks;
  CheckpointSettings settings;
  RunKind kind;
  Observer observer;
  std::unique_ptr<Lock> lock;
  Checkpoints checkpoints;
  std::vector<std::unique_ptr<Lock>> other_locks;
  std::string resumed_from;  ///< Empty for a fresh run.

  Course course;
  std::uint64_t done = 0;
  std::uint64_t saved_at = 0;
  std::uint64_t stride = 1;
  std::uint64_t stride_end = 0;  ///< Where the last `next_stop` would have been, if not cut short.

  WallClock::time_point began;
  WallClock::time_point step_began;
  WallClock::time_point last_saved = WallClock::now();
  double seconds = 0;
  double step_seconds = 0;
  double saving_seconds = 0;
};

LongRun::LongRun(const comm::Context& context, const CheckpointSettings& settings, RunKind kind,
                 Observer observer) {
  auto lock = lock_output(context.ranks(), settings.output, observer.notify);
  Checkpoints checkpoints(context, settings, kind.application);
  state_ =
      std::make_unique<State>(State{&context.ranks(), settings, std::move(kind),
                                    std::move(observer), std::move(lock), std::move(checkpoints)});
}

LongRun::~LongRun() = default;

void LongRun::open(const std::function<void(const RunFileReader*)>& start) {
  const RunKind& kind = state_->kind;
  const auto resume = [&](const RunFileReader& file) {
    if (const std::string stored = kind.command.empty() ? "" : to_text(file.get("command"));
        stored != kind.command) {
      throw InputError(fmt::format("{0}: is from {1} {2}, which {1} {3} can't resume", file.path(),
                                   kind.application, stored, kind.command));
    }
    start(&file);
    state_->resumed_from = file.path();
  };
  const WallClock::time_point before = WallClock::now();
  const bool is_resumed = state_->checkpoints.restore(resume, state_->observer.notify);
  state_->saving_seconds = seconds_since(before);  // The best guess, until one is saved.
  if (!is_resumed) {
    start(nullptr);
  }
}

void LongRun::lock(const std::string& path) {
  state_->other_locks.push_back(lock_output(*state_->ranks, path, state_->observer.notify));
}

void LongRun::begin(Course course) {
  State& state = *state_;
  const std::string& unit = state.kind.unit;
  if (!course.write || course.grain == 0 || course.first_stride == 0) {
    throw Error("a long run's course needs a `write`, and a grain and a first stride above 0");
  }
  if (course.done > course.total) {
    throw InputError(fmt::format("{}: already holds {} {}, more than the {} asked for",
                                 state.resumed_from, course.done, unit, course.total));
  }
  if (course.done > 0) {
    state.observer.notify(fmt::format("going on from {} {}", course.done, unit));
  }
  state.settings.every = exec::round_up(state.settings.every, course.grain);
  state.done = state.saved_at = course.done;
  state.stride = course.first_stride;
  state.course = std::move(course);
  state.show("");
  state.hold_clock_until_first_step();
}

std::uint64_t LongRun::next_stop(std::uint64_t done) {
  const std::uint64_t every = state_->settings.every;
  const std::uint64_t total = state_->course.total;
  state_->hold_clock_until_first_step();
  state_->stride_end = done + state_->stride;
  return std::min({state_->stride_end, total, every > 0 ? (done / every + 1) * every : total});
}

void LongRun::reached(std::uint64_t done) {
  State& state = *state_;
  state.seconds = seconds_since(state.began);
  if (done <= state.done) {
    return;
  }
  const double seconds = seconds_since(state.step_began);
  if (state.done > state.course.done) {  // The first step also warms up.
    state.step_seconds = std::max(state.step_seconds, seconds);
  }
  if (done == state.stride_end && state.ranks->max(seconds) < kShortStrideSeconds) {
    state.stride *= 2;
  }
  state.done = done;
  if (done < state.course.total) {
    state.save_or_stop();
  }
  state.show(state.course.describe ? state.course.describe() : "");
  state.step_began = WallClock::now();
}

void LongRun::save() {
  state_->save(state_->course.write);
  state_->hold_clock_until_first_step();
}

Effort LongRun::finish() {
  if (state_->done > state_->saved_at || !state_->checkpoints.is_intact()) {
    save();
  }
  return state_->effort();
}

Effort LongRun::finish(const WriteState& write) {
  state_->save(write);
  return state_->effort();
}

}  // namespace lockstep::io
