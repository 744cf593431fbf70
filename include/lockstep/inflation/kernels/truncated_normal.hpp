/// The standard normal distribution truncated from below, however far in the tail the limit lies.
#pragma once

#include <numbers>

#include "lockstep/exec/math.hpp"
#include "lockstep/random/stream.hpp"

namespace lockstep::inflation::detail {

/// A limit below this removes so little probability that the noise is drawn untruncated, and the
/// few histories that cross the barrier are absorbed.
inline constexpr double kMinTruncation = -4.5;
/// A limit above this is not sampled either, since its square would come close to overflow.
inline constexpr double kMaxTruncation = 1e100;

/// The logarithm of sqrt(2 pi) times the truncated density at `limit + excess`.
LOCKSTEP_HD double log_truncated_density(double limit, double excess) {
  constexpr double kSqrtHalfPi = 1.2533141373155003;
  if (constexpr double kAsymptotic = 25; limit < kAsymptotic) {
    const double z = limit + excess;
    return -z * z / 2 - math::log(math::erfc(limit / std::numbers::sqrt2) / 2);
  }
  // The asymptotic series of Mills' ratio is accurate to a part in 10^13 here.
  const double y = 1 / (limit * limit);
  const double mills = (1 - y * (1 - 3 * y * (1 - 5 * y * (1 - 7 * y * (1 - 9 * y))))) / limit;
  return -excess * (limit + excess / 2) - math::log(mills / (2 * kSqrtHalfPi));
}

/// Samples z >= `limit`, and returns z - `limit`. It uses the draws of `counter` from number 1 on.
LOCKSTEP_HD double sample_truncated_excess(double limit, const random::Stream& stream,
                                           random::Counter counter) {
  // Rejection sampling proposes from the untruncated normal distribution, or from a shifted
  // exponential one (Robert, 1995). Either proposal is accepted at least half of the time.
  const double rate = (limit + std::sqrt(limit * limit + 4)) / 2;
  for (counter.draw = 1;; ++counter.draw) {
    if (limit < 0) {
      if (const double z = stream.normals(counter)[0]; z >= limit) {
        return z - limit;
      }
    } else {
      const std::array<double, 2> u = stream.uniforms(counter);
      const double excess = -math::log(u[0]) / rate;
      if (const double offset = excess - 1 / rate; u[1] <= math::exp(-offset * offset / 2)) {
        return excess;
      }
    }
  }
}

}  // namespace lockstep::inflation::detail
