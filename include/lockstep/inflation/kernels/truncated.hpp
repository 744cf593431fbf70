/// The standard normal distribution, cut off below `least`, however far out that is.
#pragma once

#include <numbers>

#include "lockstep/random/stream.hpp"

namespace lockstep::inflation::detail {

/// Below this, a cut takes so little that the histories past it may as well be lost.
inline constexpr double kFarWall = -4.5;
inline constexpr double kHopelessWall = 1e100;

/// The log of sqrt(2 pi) times the density at `least + excess`.
LOCKSTEP_HD double log_excess_density(double least, double excess) {
  constexpr double kRootHalfPi = 1.2533141373155003;
  if (constexpr double kAsymptotic = 25; least < kAsymptotic) {
    const double z = least + excess;
    return -z * z / 2 - std::log(std::erfc(least / std::numbers::sqrt2) / 2);
  }
  // Mills' ratio, to a part in 10^13.
  const double y = 1 / (least * least);
  const double mills = (1 - y * (1 - 3 * y * (1 - 5 * y * (1 - 7 * y * (1 - 9 * y))))) / least;
  return -excess * (least + excess / 2) - std::log(mills / (2 * kRootHalfPi));
}

/// Draws z >= `least`, and returns z - `least`. It takes the draws from 1 on at `own`.
LOCKSTEP_HD double normal_excess(double least, const random::Stream& stream, random::Counter own) {
  // Rejection: from the whole distribution, or from an exponential one (Robert, 1995). Either
  // accepts at least half of its tries.
  const double rate = (least + std::sqrt(least * least + 4)) / 2;
  for (own.draw = 1;; ++own.draw) {
    if (least < 0) {
      if (const double z = stream.normals(own)[0]; z >= least) {
        return z - least;
      }
    } else {
      const std::array<double, 2> u = stream.uniforms(own);
      const double excess = -std::log(u[0]) / rate;
      if (const double miss = excess - 1 / rate; u[1] <= std::exp(-miss * miss / 2)) {
        return excess;
      }
    }
  }
}

}  // namespace lockstep::inflation::detail
