/// Table look-ups and powers of two without branches, so that the CPU's loops over them vectorise.
#pragma once

#include <bit>
#include <limits>

#include "lockstep/exec/math.hpp"

namespace lockstep::inflation::detail {

/// The logarithm of a weight of zero, which marks an absorbed history.
template <class Real>
inline constexpr Real kAbsorbed = -std::numeric_limits<Real>::infinity();

/// A position in a uniform table: a node, and the fraction of the way to the next node.
template <class Real>
struct TablePosition {
  int node;
  Real fraction;
};

/// Splits a position, in units of the node spacing. One outside the table goes to the nearer end.
template <int kNodes, class Real>
LOCKSTEP_HD TablePosition<Real> locate(Real position) {
  position =
      math::clamp_from_zero(position, (kNodes - 1) * (1 - std::numeric_limits<Real>::epsilon()));
  const int node = static_cast<int>(position);
  return {node, position - static_cast<Real>(node)};
}

/// Quadratic interpolation through the nearest three nodes. The error of linear interpolation has
/// one sign, and would accumulate over thousands of steps.
template <int kNodes>
LOCKSTEP_HD float interpolate(const float* row, float position) {
  const int node = locate<kNodes - 1>(position - 0.5F).node;
  const float t = math::clamp_from_zero(position, kNodes - 1.0F) - static_cast<float>(node);
  const float first_difference = row[node + 1] - row[node];
  const float second_difference = row[node + 2] - row[node + 1] - first_difference;
  return std::fma(t, std::fma((t - 1) / 2, second_difference, first_difference), row[node]);
}

/// Returns 2^-x, or 0 where that is far below the rounding error of 1.
template <class Real>
LOCKSTEP_HD Real exp2_neg_or_zero(Real x) {
#ifdef __CUDA_ARCH__
  return math::fast::exp2_neg(x);
#else
  constexpr Real kUnderflowExponent = sizeof(Real) == sizeof(float) ? 36 : 59;
  const auto mask = static_cast<math::BitsOf<Real> >(x >= kUnderflowExponent) - 1;
  return std::bit_cast<Real>(std::bit_cast<math::BitsOf<Real> >(math::fast::exp2_neg(x)) & mask);
#endif
}

}  // namespace lockstep::inflation::detail
