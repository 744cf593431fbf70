/// What `measure_traffic` records while it runs.
#pragma once

#include <memory>

#include "comm/transport/traffic.hpp"
#include "exec/clock.hpp"

namespace lockstep::comm {

/// A communicator shares one with its copies and parts.
struct Meter {
  exec::Device* device = nullptr;  ///< Null while nothing is measured.
  Traffic own;

  static Meter& of(const Communicator& ranks) { return *ranks.meter_; }
};

/// Counts one communication, which lasts as long as this does. Those within it don't count again.
class Metered {
 public:
  Metered(const Communicator& ranks, const Traffic& counts);
  /// A collective, into which this rank puts `bytes`.
  Metered(const Communicator& ranks, std::uint64_t bytes)
      : Metered(ranks, {.collectives = 1, .collective_bytes = bytes}) {}
  Metered(const Metered&) = delete;
  Metered& operator=(const Metered&) = delete;
  ~Metered();

  /// Waits for a communication that was only queued.
  void drain() const;

 private:
  Meter* meter_;
  exec::Device* device_ = nullptr;
  exec::WallClock::time_point start_;
};

/// The same transport, which reports to the meter of `ranks`.
std::unique_ptr<Transport> with_meter(const Communicator& ranks, std::unique_ptr<Transport> inner);

}  // namespace lockstep::comm
