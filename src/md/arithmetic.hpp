/// Vectors in space, and the special functions of pairs.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <numbers>

#include "lockstep/exec/portable.hpp"

namespace lockstep::md {

using Vec = std::array<double, 3>;

LOCKSTEP_HD Vec operator+(const Vec& a, const Vec& b) {
  return {a[0] + b[0], a[1] + b[1], a[2] + b[2]};
}
LOCKSTEP_HD Vec operator-(const Vec& a, const Vec& b) {
  return {a[0] - b[0], a[1] - b[1], a[2] - b[2]};
}
LOCKSTEP_HD Vec operator*(double s, const Vec& a) { return {s * a[0], s * a[1], s * a[2]}; }

/// a + s b
LOCKSTEP_HD Vec along(const Vec& a, double s, const Vec& b) {
  return {std::fma(s, b[0], a[0]), std::fma(s, b[1], a[1]), std::fma(s, b[2], a[2])};
}

template <class Real>
LOCKSTEP_HD Real dot(const std::array<Real, 3>& a, const std::array<Real, 3>& b) {
  return std::fma(a[2], b[2], std::fma(a[1], b[1], a[0] * b[0]));
}

LOCKSTEP_HD Vec cross(const Vec& a, const Vec& b) {
  return {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
}

/// One vector for each atom, in device memory.
struct Vectors {
  double* values;

  LOCKSTEP_HD Vec operator[](std::int64_t atom) const {
    return {values[3 * atom], values[3 * atom + 1], values[3 * atom + 2]};
  }
  LOCKSTEP_HD void set(std::int64_t atom, const Vec& value) const {
    values[3 * atom] = value[0];
    values[3 * atom + 1] = value[1];
    values[3 * atom + 2] = value[2];
  }
};

// In single precision, each of the next three is one instruction of the GPU, good to two units in
// the last place.

template <class Real>
LOCKSTEP_HD Real inverse(Real x) {
#ifdef __CUDA_ARCH__
  if constexpr (sizeof(Real) == sizeof(float)) {
    asm("rcp.approx.ftz.f32 %0, %0;" : "+f"(x));
    return x;
  }
#endif
  return 1 / x;
}

template <class Real>
LOCKSTEP_HD Real inverse_root(Real x) {
#ifdef __CUDA_ARCH__
  if constexpr (sizeof(Real) == sizeof(float)) {
    asm("rsqrt.approx.ftz.f32 %0, %0;" : "+f"(x));
    return x;
  } else {
    return rsqrt(x);
  }
#else
  return 1 / std::sqrt(x);
#endif
}

/// 2^-x, for x >= 0.
template <class Real>
LOCKSTEP_HD Real halved(Real x) {
#ifdef __CUDA_ARCH__
  if constexpr (sizeof(Real) == sizeof(float)) {
    x = -x;
    asm("ex2.approx.ftz.f32 %0, %0;" : "+f"(x));
    return x;
  } else {
    return exp2(-x);
  }
#else
  // Taylor's series, which vectorises. It stops at 2^-60, short of slow subnormal numbers.
  constexpr bool kIsFloat = sizeof(Real) == sizeof(float);
  using Bits = std::conditional_t<kIsFloat, std::uint32_t, std::uint64_t>;
  constexpr int kFractionBits = kIsFloat ? 23 : 52;
  constexpr Real kRounder = 3 * static_cast<Real>(Bits{1} << (kFractionBits - 1));
  const Real power = -std::min<Real>(x, 60);
  const Real shifted = power + kRounder;
  const Real rest = (power - (shifted - kRounder)) * std::numbers::ln2_v<Real>;
  Real sum = 1;
  LOCKSTEP_UNROLL
  for (int n = kIsFloat ? 7 : 13; n > 0; --n) {
    sum = std::fma(sum, rest * (Real{1} / static_cast<Real>(n)), Real{1});
  }
  return std::bit_cast<Real>(std::bit_cast<Bits>(sum) +
                             (std::bit_cast<Bits>(shifted) << kFractionBits));
#endif
}

}  // namespace lockstep::md
