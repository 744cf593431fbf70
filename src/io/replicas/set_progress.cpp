/// Implements `SetProgress` by rounds of a non-blocking sum.
#include "io/replicas/set_progress.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <thread>
#include <utility>

#include "lockstep/exec/signals.hpp"

namespace lockstep::io {
namespace {

constexpr double kPollSeconds = 0.05;

enum Entry : std::uint8_t { kFinishedRanks, kStopRequests, kSteps, kReplicas };

}  // namespace

SetProgress::SetProgress(const comm::Communicator& ranks, Goal goal, const Observer& observer)
    : ranks_(ranks.size()), goal_(std::move(goal)), observer_(&observer), sum_(ranks) {}

Progress SetProgress::describe(std::uint64_t steps, std::uint64_t replicas) const {
  if (goal_.counts_replicas) {
    return {replicas, goal_.replicas, goal_.noun + 's'};
  }
  // The last step is shown only when the last replica has written its files.
  const bool is_busy = replicas < goal_.replicas && goal_.steps > 0;
  return {is_busy ? std::min(steps, goal_.steps - 1) : goal_.steps, goal_.steps, goal_.unit,
          fmt::format("{} of {} {}s done", replicas, goal_.replicas, goal_.noun)};
}

bool SetProgress::exchange(bool has_finished) {
  requests_stop_ = requests_stop_ || exec::StopSignals::received() != 0 ||
                   (observer_->asks_to_stop && observer_->asks_to_stop());
  const auto totals = sum_.poll(std::array<std::uint64_t, 4>{
      has_finished ? 1U : 0U, requests_stop_ ? 1U : 0U, steps_done, replicas_done});
  if (!totals) {
    return false;
  }
  const std::vector<std::uint64_t>& all = *totals;
  was_told_to_stop_ = all[kStopRequests] > 0;
  const Progress progress = describe(all[kSteps], all[kReplicas]);
  if (!observers_failure_ && std::exchange(shown_, progress.done) != progress.done) {
    // The ranks of a group learn of a round at different steps, so an exception has to wait.
    try {
      observer_->progress(progress);
    } catch (...) {
      observers_failure_ = std::current_exception();
      request_stop();
    }
  }
  return std::cmp_equal(all[kFinishedRanks], ranks_);
}

void SetProgress::poll() {
  if (exec::seconds_since(last_poll_) > kPollSeconds) {
    exchange(false);
    last_poll_ = exec::WallClock::now();
  }
}

void SetProgress::finish() {
  while (!exchange(true)) {
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }
}

void SetProgress::rethrow_observers_failure() const {
  if (observers_failure_) {
    std::rethrow_exception(observers_failure_);
  }
}

}  // namespace lockstep::io
