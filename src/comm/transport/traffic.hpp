/// How much a piece of work communicates, and how its time divides.
#pragma once

#include <cstdint>
#include <functional>

#include "comm/transport/schedule.hpp"
#include "lockstep/comm/context.hpp"

namespace lockstep::comm {

/// The communication of a piece of work. Each count is the maximum over the ranks, and omits what a
/// rank sends to itself.
struct Traffic {
  std::uint64_t messages = 0;  ///< Point-to-point messages sent.
  std::uint64_t bytes = 0;
  std::uint64_t collectives = 0;       ///< Sums, gathers and the like, over all ranks.
  std::uint64_t collective_bytes = 0;  ///< The bytes that a rank contributes to collectives.
  /// The time spent computing, on the rank that computes longest.
  double compute_seconds = 0;
  /// The rest of the time, which includes that rank's waits for the others.
  double communication_seconds = 0;
  /// This rank's exchanges and collectives, in the order in which it began them.
  Schedule own;
};

/// Runs `work`, and synchronises the device before and after each communication, so that nothing
/// overlaps. Communication inside a CUDA graph that was recorded earlier is not counted. Every rank
/// makes the call.
Traffic measure_traffic(const Context& context, const std::function<void()>& work);

}  // namespace lockstep::comm
