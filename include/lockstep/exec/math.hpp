/// Special functions for hot loops. In single precision each is one instruction of the GPU, good to
/// about two units in the last place, and on the CPU a formula that vectorises.
#pragma once

#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <numbers>

#include "lockstep/exec/portable.hpp"

namespace lockstep::exec {

template <class Real>
using BitsOf = std::conditional_t<sizeof(Real) == sizeof(float), std::int32_t, std::int64_t>;

/// Into [0, `most`], where NaN goes too, without a branch: non-negative numbers are ordered as
/// their bits are.
template <class Real>
LOCKSTEP_HD Real up_to(Real x, Real most) {
  BitsOf<Real> bits = 0;
  BitsOf<Real> limit = 0;
  std::memcpy(&bits, &x, sizeof x);
  std::memcpy(&limit, &most, sizeof x);
  bits = bits < 0 ? 0 : bits;
  bits = bits > limit ? limit : bits;
  std::memcpy(&x, &bits, sizeof x);
  return x;
}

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
  using Bits = std::make_unsigned_t<BitsOf<Real> >;
  constexpr int kFractionBits = kIsFloat ? 23 : 52;
  constexpr Real kRounder = 3 * static_cast<Real>(Bits{1} << (kFractionBits - 1));
  const Real power = -up_to<Real>(x, 60);
  const Real shifted = power + kRounder;
  const Real rest = (power - (shifted - kRounder)) * std::numbers::ln2_v<Real>;
  Real sum = 1;
  LOCKSTEP_UNROLL
  for (int n = kIsFloat ? 7 : 13; n > 0; --n) {
    sum = std::fma(sum, rest * (Real{1} / static_cast<Real>(n)), Real{1});
  }
  const Bits bits = std::bit_cast<Bits>(sum) + (std::bit_cast<Bits>(shifted) << kFractionBits);
  return std::bit_cast<Real>(bits | -static_cast<Bits>(std::isnan(x)));
#endif
}

template <class Real>
LOCKSTEP_HD Real root(Real x) {
#ifdef __CUDA_ARCH__
  if constexpr (sizeof(Real) == sizeof(float)) {
    asm("sqrt.approx.ftz.f32 %0, %0;" : "+f"(x));
    return x;
  }
#endif
  return std::sqrt(x);
}

/// Of a positive, normal number. Near 1 the GPU's error in single precision is absolute: 2^-22.
template <class Real>
LOCKSTEP_HD Real binary_log(Real x) {
  constexpr bool kIsFloat = sizeof(Real) == sizeof(float);
#ifdef __CUDA_ARCH__
  if constexpr (kIsFloat) {
    asm("lg2.approx.ftz.f32 %0, %0;" : "+f"(x));
    return x;
  } else {
    return std::log2(x);
  }
#else
  // x = 2^e m with m within a factor sqrt(2) of 1, and ln m = 2 atanh((m - 1) / (m + 1)).
  using Bits = BitsOf<Real>;
  constexpr int kFractionBits = kIsFloat ? 23 : 52;
  constexpr auto kLeast = std::bit_cast<Bits>(std::numbers::sqrt2_v<Real> / 2);
  const Bits e = (std::bit_cast<Bits>(x) - kLeast) >> kFractionBits;
  const auto m = std::bit_cast<Real>(std::bit_cast<Bits>(x) - e * (Bits{1} << kFractionBits));
  const Real t = (m - 1) / (m + 1);
  Real sum = 0;
  LOCKSTEP_UNROLL
  for (int n = kIsFloat ? 9 : 21; n > 0; n -= 2) {
    sum = std::fma(sum, t * t, 2 * std::numbers::log2e_v<Real> / static_cast<Real>(n));
  }
  return std::fma(sum, t, static_cast<Real>(static_cast<std::int32_t>(e)));
#endif
}

/// The cosine and sine of pi (2 `word` + 1) / 2^32.
template <class Real>
LOCKSTEP_HD std::array<Real, 2> on_circle(std::int32_t word) {
  constexpr bool kIsFloat = sizeof(Real) == sizeof(float);
  constexpr Real kUnit = std::numbers::pi_v<Real> / Real{0x1p31};
#ifdef __CUDA_ARCH__
  if constexpr (kIsFloat) {
    const Real angle = std::fma(static_cast<Real>(word), kUnit, kUnit / 2);
    return {__cosf(angle), __sinf(angle)};
  } else {
    std::array<Real, 2> point;
    sincospi(std::fma(static_cast<Real>(word), 0x1p-31, 0x1p-32), &point[1], &point[0]);
    return point;
  }
#else
  // Taylor's series about the nearer of 0 and pi. Half a unit is below a float's error.
  const bool is_far = (word ^ word << 1) < 0;
  const auto units = static_cast<Real>(is_far ? word ^ INT32_MIN : word);
  const Real x = (kIsFloat ? units : units + Real{0.5}) * kUnit;
  Real cosine = 1;
  Real sine = 1;
  LOCKSTEP_UNROLL
  for (int n = kIsFloat ? 12 : 20; n > 0; n -= 2) {
    cosine = std::fma(cosine, x * x * (-1 / static_cast<Real>(n * (n - 1))), Real{1});
    sine = std::fma(sine, x * x * (-1 / static_cast<Real>(n * (n + 1))), Real{1});
  }
  const Real sign = is_far ? -1 : 1;
  return {sign * cosine, sign * x * sine};
#endif
}

}  // namespace lockstep::exec
