/// Small steps without branches, so that a loop of them becomes vector instructions on the CPU.
#pragma once

#include <limits>

#include "lockstep/exec/math.hpp"

namespace lockstep::inflation::detail {

/// The log of a weight of zero.
template <class Real>
inline constexpr Real kAbsorbed = -std::numeric_limits<Real>::infinity();

template <class Real>
struct Between {
  int node;
  Real part;  ///< Of the way to the next.
};

/// A place in a table, or the nearer end.
template <int kNodes, class Real>
LOCKSTEP_HD Between<Real> locate(Real place) {
  place = math::clamp_from_zero(place, (kNodes - 1) * (1 - std::numeric_limits<Real>::epsilon()));
  const int node = static_cast<int>(place);
  return {node, place - static_cast<Real>(node)};
}

/// Along the parabola through the nearest three nodes. A straight line's error has one sign, and
/// would add up over thousands of steps.
template <int kNodes>
LOCKSTEP_HD float interpolate(const float* row, float place) {
  const int node = locate<kNodes - 1>(place - 0.5F).node;
  const float t = math::clamp_from_zero(place, kNodes - 1.0F) - static_cast<float>(node);
  const float first = row[node + 1] - row[node];
  const float second = row[node + 2] - row[node + 1] - first;
  return std::fma(t, std::fma((t - 1) / 2, second, first), row[node]);
}

/// 2^-x, or 0 where that is far below the rounding of 1.
template <class Real>
LOCKSTEP_HD Real share_of(Real x) {
#ifdef __CUDA_ARCH__
  return math::fast::exp2_neg(x);
#else
  constexpr Real kFaint = sizeof(Real) == sizeof(float) ? 36 : 59;
  const auto mask = static_cast<math::BitsOf<Real> >(x >= kFaint) - 1;
  return std::bit_cast<Real>(std::bit_cast<math::BitsOf<Real> >(math::fast::exp2_neg(x)) & mask);
#endif
}

}  // namespace lockstep::inflation::detail
