/// Shares progress and requests to stop among groups that otherwise never meet.
#pragma once

#include <exception>
#include <string>

#include "comm/running_sum.hpp"
#include "exec/clock.hpp"
#include "lockstep/io/observer.hpp"

namespace lockstep::io {

/// Every rank constructs it and calls `finish`. In between, each calls `poll` as often as it can.
class SetProgress {
 public:
  /// What the whole set is to do.
  struct Goal {
    std::uint64_t steps;
    std::uint64_t replicas;
    std::string unit;
    std::string noun;
    bool counts_replicas = false;  ///< Whether to show replicas in place of steps.
  };

  /// `observer` must outlive this object.
  SetProgress(const comm::Communicator& ranks, Goal goal, const Observer& observer);

  /// What this rank adds to the set's progress. Only one rank of each group should count.
  std::uint64_t steps_done = 0;
  std::uint64_t replicas_done = 0;

  /// Asks all groups to stop.
  void request_stop() { requests_stop_ = true; }
  /// Whether this rank has learnt of a signal or a request to stop, on any rank.
  [[nodiscard]] bool should_stop() const { return requests_stop_ || was_told_to_stop_; }

  /// Exchanges news a few times a second, and tells the observer. It never waits.
  void poll();
  /// Goes on polling until all ranks have made this call.
  void finish();
  /// Throws what the observer threw, if it did. The set was then asked to stop.
  void rethrow_observers_failure() const;

 private:
  [[nodiscard]] Progress describe(std::uint64_t steps, std::uint64_t replicas) const;
  /// Returns whether a round is complete in which all ranks had finished.
  bool exchange(bool has_finished);

  int ranks_;
  Goal goal_;
  const Observer* observer_;
  comm::RunningSum sum_;
  exec::WallClock::time_point last_poll_;
  bool requests_stop_ = false;
  bool was_told_to_stop_ = false;
  std::uint64_t shown_ = ~std::uint64_t{0};
  std::exception_ptr observers_failure_;
};

}  // namespace lockstep::io
