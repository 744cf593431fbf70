/// How much a piece of work communicates, and how its time divides.
#pragma once

#include <cstdint>
#include <functional>

#include "lockstep/comm/context.hpp"

namespace lockstep::comm {

/// Each count is the largest that any rank has. What a rank sends to itself is left out.
struct Traffic {
  std::uint64_t messages = 0;  ///< Sent to single ranks.
  std::uint64_t bytes = 0;
  std::uint64_t collectives = 0;       ///< Sums, gathers and the like, over all ranks.
  std::uint64_t collective_bytes = 0;  ///< What a rank puts into them.
  /// On the rank that computes longest.
  double compute_seconds = 0;
  /// The rest of the time, which includes that rank's waits for the others.
  double communication_seconds = 0;
};

/// Runs `work` with the device drained before and after each communication, so that nothing
/// overlaps. It doesn't see into a CUDA graph that was recorded earlier. Every rank calls it.
Traffic measure_traffic(const Context& context, const std::function<void()>& work);

}  // namespace lockstep::comm
