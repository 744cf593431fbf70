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
  if constexpr (sizeof(Real) == sizeof(float)) {
#ifdef __CUDA_ARCH__
    asm("lg2.approx.ftz.f32 %0, %0;" : "+f"(x));
    return x;
#else
    // x = 2^e m with m within a factor sqrt(2) of 1, and ln m = 2 atanh((m - 1) / (m + 1)).
    constexpr auto kLeast = std::bit_cast<std::int32_t>(std::numbers::sqrt2_v<float> / 2);
    const std::int32_t e = (std::bit_cast<std::int32_t>(x) - kLeast) >> 23;
    const auto m = std::bit_cast<float>(std::bit_cast<std::int32_t>(x) - e * (1 << 23));
    const float t = (m - 1) / (m + 1);
    float sum = 0;
    LOCKSTEP_UNROLL
    for (int n = 9; n > 0; n -= 2) {
      sum = std::fma(sum, t * t, 2 * std::numbers::log2e_v<float> / static_cast<float>(n));
    }
    return std::fma(sum, t, static_cast<float>(e));
#endif
  } else {
    return std::log2(x);
  }
}

/// The cosine and sine of pi (2 `word` + 1) / 2^32.
template <class Real>
LOCKSTEP_HD std::array<Real, 2> on_circle(std::int32_t word) {
  constexpr Real kUnit = std::numbers::pi_v<Real> / Real{0x1p31};
  const Real angle = std::fma(static_cast<Real>(word), kUnit, kUnit / 2);
  if constexpr (sizeof(Real) == sizeof(float)) {
#ifdef __CUDA_ARCH__
    return {__cosf(angle), __sinf(angle)};
#else
    // Taylor's series about the nearer of 0 and pi.
    const bool is_far = (word ^ word << 1) < 0;
    const float x = static_cast<float>(is_far ? word ^ INT32_MIN : word) * kUnit;
    float cosine = 1;
    float sine = 1;
    LOCKSTEP_UNROLL
    for (int n = 12; n > 0; n -= 2) {
      cosine = std::fma(cosine, x * x * (-1 / static_cast<float>(n * (n - 1))), 1.0F);
      sine = std::fma(sine, x * x * (-1 / static_cast<float>(n * (n + 1))), 1.0F);
    }
    const float sign = is_far ? -1 : 1;
    return {sign * cosine, sign * x * sine};
#endif
  } else {
#ifdef __CUDA_ARCH__
    std::array<Real, 2> point;
    sincospi(std::fma(static_cast<Real>(word), 0x1p-31, 0x1p-32), &point[1], &point[0]);
    return point;
#else
    return {std::cos(angle), std::sin(angle)};
#endif
  }
}

}  // namespace lockstep::exec
