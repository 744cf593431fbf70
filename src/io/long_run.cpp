#include "lockstep/io/long_run.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <csignal>
#include <filesystem>
#include <optional>

#include "exec/clock.hpp"
#include "io/lock.hpp"
#include "lockstep/error.hpp"
#include "lockstep/exec/signals.hpp"

namespace lockstep::io {
namespace {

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
           exec::seconds_since(settings.started) + step_seconds + saving_seconds >=
               settings.max_time;
  }

  const comm::Communicator* ranks;
  CheckpointSettings settings;
  Notify notify;
  std::unique_ptr<Lock> lock;
  Checkpoints checkpoints;
  std::optional<exec::WallClock::time_point> step_began;
  double step_seconds = 0;
  double saving_seconds = 0;
  std::vector<std::unique_ptr<Lock>> other_locks;
};

LongRun::LongRun(const comm::Context& context, const CheckpointSettings& settings,
                 std::string application, Notify notify) {
  auto lock = lock_output(context.ranks(), settings.output, notify);
  state_ = std::make_unique<State>(State{&context.ranks(),
                                         settings,
                                         std::move(notify),
                                         std::move(lock),
                                         {context, settings, std::move(application)}});
}

LongRun::~LongRun() = default;

bool LongRun::restore(const Load& load) {
  const exec::WallClock::time_point start = exec::WallClock::now();
  const bool is_restored = state_->checkpoints.restore(load, state_->notify);
  state_->saving_seconds = exec::seconds_since(start);  // The best guess, until one is saved.
  return is_restored;
}

void LongRun::lock(const std::string& path) {
  state_->other_locks.push_back(lock_output(*state_->ranks, path, state_->notify));
}

void LongRun::safe_point(std::uint64_t done, std::string_view unit, const Write& write) {
  State& state = *state_;
  if (state.step_began) {
    state.step_seconds = std::max(state.step_seconds, exec::seconds_since(*state.step_began));
  }
  const std::uint64_t cause =
      state.ranks->max_whole(state.is_late() ? kTimeIsUp : exec::StopSignals::received());
  if (cause != 0 || state.checkpoints.due(done)) {
    save(write);
  }
  if (cause != 0 && state.settings.output.empty()) {
    throw Error(
        fmt::format("ended by {}, and without --output nothing is kept", name_of_cause(cause)));
  }
  if (cause != 0) {
    throw Stopped(fmt::format("stopped by {} after {} {}, at a checkpoint in {}; --resume goes on",
                              name_of_cause(cause), done, unit, state.settings.output));
  }
  state.step_began = exec::WallClock::now();
}

void LongRun::save(const Write& write) {
  const exec::WallClock::time_point start = exec::WallClock::now();
  state_->checkpoints.save(write);
  state_->saving_seconds = std::max(state_->saving_seconds, exec::seconds_since(start));
}

Checkpoints& LongRun::checkpoints() { return state_->checkpoints; }

}  // namespace lockstep::io
