/// Shows the progress of reading or writing a file, once that has taken a while.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include "exec/clock.hpp"
#include "lockstep/io/observer.hpp"

namespace lockstep::io {

/// Work that the ranks share.
struct Workload {
  std::uint64_t total;      ///< The items of all ranks together.
  std::string unit;         ///< As in `Progress`.
  std::uint64_t scale = 1;  ///< The items in one unit.
  /// Work that ends sooner than this reports nothing.
  double quiet_seconds = 2;
  double seconds_between_reports = 0.25;
};

/// A workload of bytes, which is shown as, for example, "MB of graph.mtx read".
Workload megabytes_of(const std::string& path, std::uint64_t bytes, const std::string& participle);

/// Calls the observer alike on all ranks. Every rank makes every call.
class ProgressMeter {
 public:
  /// Does a short part of this rank's work, without communication. Returns how many items the rank
  /// has done so far, or nothing once there is no more to do.
  using Step = std::function<std::optional<std::uint64_t>()>;

  /// The observer must outlive the meter.
  ProgressMeter(const comm::Communicator& ranks, const Observer& observer, Workload work);

  /// Repeats the step until all ranks are done, and then calls `finish`. If a step throws, the
  /// later ranks stop and the earlier ones go on. Every rank then throws the error of the first
  /// rank that failed, which in a file is the first error, whatever the ranks' speeds.
  void run(const Step& step);

  /// For work that is not done by `run`: says how many items this rank has done so far.
  void report(std::uint64_t own_items);
  /// Reports the end of the work, unless nothing has been reported.
  void finish();

 private:
  const comm::Communicator* ranks_;
  const Observer* observer_;
  Workload work_;
  std::uint64_t total_units_;
  std::optional<std::uint64_t> shown_units_;
  exec::WallClock::time_point start_ = exec::WallClock::now();
};

}  // namespace lockstep::io
