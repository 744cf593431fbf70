/// Counts and times communication while `measure_traffic` runs.
#pragma once

#include <memory>

#include "comm/transport/traffic.hpp"
#include "exec/clock.hpp"

namespace lockstep::comm {

/// One rank's records. A communicator shares its meter with its copies and with the groups split
/// from it.
struct Meter {
  exec::Device* device = nullptr;  ///< Null while nothing is measured.
  Schedule log;
  double communication_seconds = 0;

  static Meter& of(const Communicator& ranks) { return *ranks.meter_; }
};

/// Records one communication, and times it over this object's lifetime. Nested communications are
/// not counted again.
class Metered {
 public:
  Metered(const Communicator& ranks, const Operation& operation);
  /// Counts a collective to which this rank contributes `bytes`.
  Metered(const Communicator& ranks, std::uint64_t bytes)
      : Metered(ranks, {.kind = Operation::Kind::collective, .collective_bytes = bytes}) {}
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

/// Wraps a transport, so that it reports to the meter of `ranks`.
std::unique_ptr<Transport> with_meter(const Communicator& ranks, std::unique_ptr<Transport> inner);

}  // namespace lockstep::comm
