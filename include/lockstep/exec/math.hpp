/// The special functions that kernels call, in three grades:
///
/// - `math::exp` and its like come from each back end's own mathematics library. They are good to
///   about one unit in the last place, and the CPU's last bit may differ from the GPU's.
/// - `math::fast` is for hot loops. In single precision each is one instruction of the GPU, good to
///   about two units in the last place, and on the CPU it is a formula that vectorises.
/// - `math::portable` uses only operations that IEEE 754 fixes, so the back ends agree bit for bit.
///
/// `std::sqrt`, `std::fma` and `std::abs` are exact everywhere, and kernels call them directly.
#pragma once

#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <numbers>

#include "lockstep/exec/portable.hpp"

namespace lockstep::math {

using std::acos;
using std::asin;
using std::atan;
using std::atan2;
using std::cbrt;
using std::cos;
using std::cosh;
using std::erf;
using std::erfc;
using std::exp;
using std::expm1;
using std::log;
using std::log1p;
using std::log2;
using std::pow;
using std::sin;
using std::sinh;
using std::tan;
using std::tanh;

/// The cosine and the sine of pi `x`.
LOCKSTEP_HD std::array<double, 2> cos_sin_pi(double x) {
#ifdef __CUDA_ARCH__
  std::array<double, 2> point;
  sincospi(x, &point[1], &point[0]);
  return point;
#else
  return {std::cos(std::numbers::pi * x), std::sin(std::numbers::pi * x)};
#endif
}

/// The signed integer that has the size of `Real`.
template <class Real>
using BitsOf = std::conditional_t<sizeof(Real) == sizeof(float), std::int32_t, std::int64_t>;

/// Clamps `x`, even a NaN, into [0, `max`]. No branch is needed, because non-negative numbers are
/// ordered as their bit patterns are.
template <class Real>
LOCKSTEP_HD Real clamp_from_zero(Real x, Real max) {
  BitsOf<Real> bits = 0;
  BitsOf<Real> limit = 0;
  std::memcpy(&bits, &x, sizeof x);
  std::memcpy(&limit, &max, sizeof x);
  bits = bits < 0 ? 0 : bits;
  bits = bits > limit ? limit : bits;
  std::memcpy(&x, &bits, sizeof x);
  return x;
}

namespace fast {

template <class Real>
LOCKSTEP_HD Real reciprocal(Real x) {
#ifdef __CUDA_ARCH__
  if constexpr (sizeof(Real) == sizeof(float)) {
    asm("rcp.approx.ftz.f32 %0, %0;" : "+f"(x));
    return x;
  }
#endif
  return 1 / x;
}

template <class Real>
LOCKSTEP_HD Real rsqrt(Real x) {
#ifdef __CUDA_ARCH__
  if constexpr (sizeof(Real) == sizeof(float)) {
    asm("rsqrt.approx.ftz.f32 %0, %0;" : "+f"(x));
    return x;
  } else {
    return ::rsqrt(x);
  }
#else
  return 1 / std::sqrt(x);
#endif
}

/// 2^-x, for x >= 0.
template <class Real>
LOCKSTEP_HD Real exp2_neg(Real x) {
#ifdef __CUDA_ARCH__
  if constexpr (sizeof(Real) == sizeof(float)) {
    x = -x;
    asm("ex2.approx.ftz.f32 %0, %0;" : "+f"(x));
    return x;
  } else {
    return exp2(-x);
  }
#else
  // A Taylor series, which vectorises. The result is clamped at 2^-60, to keep clear of slow
  // subnormal numbers.
  constexpr bool kIsFloat = sizeof(Real) == sizeof(float);
  using Bits = std::make_unsigned_t<BitsOf<Real> >;
  constexpr int kFractionBits = kIsFloat ? 23 : 52;
  constexpr Real kRounder = 3 * static_cast<Real>(Bits{1} << (kFractionBits - 1));
  const Real power = -clamp_from_zero<Real>(x, 60);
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
LOCKSTEP_HD Real sqrt(Real x) {
#ifdef __CUDA_ARCH__
  if constexpr (sizeof(Real) == sizeof(float)) {
    asm("sqrt.approx.ftz.f32 %0, %0;" : "+f"(x));
    return x;
  }
#endif
  return std::sqrt(x);
}

/// The base-2 logarithm of a positive, normal `x`. Near 1, the GPU's error in single precision is
/// absolute rather than relative: 2^-22.
template <class Real>
LOCKSTEP_HD Real log2(Real x) {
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
  constexpr auto kRootHalf = std::bit_cast<Bits>(std::numbers::sqrt2_v<Real> / 2);
  const Bits e = (std::bit_cast<Bits>(x) - kRootHalf) >> kFractionBits;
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
LOCKSTEP_HD std::array<Real, 2> cos_sin_pi(std::int32_t word) {
  constexpr bool kIsFloat = sizeof(Real) == sizeof(float);
  constexpr Real kUnit = std::numbers::pi_v<Real> / Real{0x1p31};
#ifdef __CUDA_ARCH__
  if constexpr (kIsFloat) {
    const Real angle = std::fma(static_cast<Real>(word), kUnit, kUnit / 2);
    return {__cosf(angle), __sinf(angle)};
  } else {
    return math::cos_sin_pi(std::fma(static_cast<Real>(word), 0x1p-31, 0x1p-32));
  }
#else
  // A Taylor series about the nearer of 0 and pi. Single precision omits the offset of half a unit,
  // which is below its rounding error.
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

}  // namespace fast

/// Functions with the same bits on both back ends. Each is good to about one unit in a float's last
/// place, and vectorises.
namespace portable {

inline constexpr float kLn2High = 355.F / 512;
inline constexpr auto kLn2Low = static_cast<float>(std::numbers::ln2 - kLn2High);
inline constexpr int kFractionBits = 23;

/// The exponential of x <= 0. Arguments below -80 give exp(-80).
LOCKSTEP_HD float exp(float x) {
  constexpr float kRounder = 0x1.8p23F;  // Adding it leaves the nearest integer in the low bits.
  x = x > -80 ? x : -80;
  const float shifted = std::fma(x, float{std::numbers::log2e_v<float>}, kRounder);
  const float twos = shifted - kRounder;
  const float r = std::fma(twos, -kLn2Low, std::fma(twos, -kLn2High, x));
  float series = 1.F / 5040;
  LOCKSTEP_UNROLL
  for (const float term : std::array{1.F / 720, 1.F / 120, 1.F / 24, 1.F / 6, 0.5F, 1.F, 1.F}) {
    series = std::fma(series, r, term);
  }
  return std::bit_cast<float>(std::bit_cast<std::uint32_t>(series) +
                              (std::bit_cast<std::uint32_t>(shifted) << kFractionBits));
}

/// The natural logarithm of x >= 1. With x = 2^k m, it sums the series of 2 atanh((m - 1) / (m +
/// 1)).
LOCKSTEP_HD float log(float x) {
  constexpr std::uint32_t kRootHalf = 0x3f3504f3;
  const std::uint32_t twos = (std::bit_cast<std::uint32_t>(x) - kRootHalf) >> kFractionBits;
  const auto m = std::bit_cast<float>(std::bit_cast<std::uint32_t>(x) - (twos << kFractionBits));
  const float s = (m - 1) / (m + 1);
  float series = 2.F / 9;
  LOCKSTEP_UNROLL
  for (const float term : std::array{2.F / 7, 2.F / 5, 2.F / 3, 2.F}) {
    series = std::fma(series, s * s, term);
  }
  const auto count = static_cast<float>(static_cast<int>(twos));
  return std::fma(count, kLn2High, std::fma(series, s, count * kLn2Low));
}

/// 1 / x, for a positive x that is normal and has a normal reciprocal. The GPU takes the steps of
/// its correctly rounded division, without the branch for other arguments.
template <class Real>
LOCKSTEP_HD Real reciprocal_of_normal(const Real& x) {
#ifdef __CUDA_ARCH__
  Real r = 0;
  if constexpr (sizeof(Real) == sizeof(float)) {
    asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(r) : "f"(x));
  } else {
    asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(r) : "d"(x));
    const Real error = std::fma(-x, r, Real{1});
    r = std::fma(r, std::fma(error, error, error), r);
  }
  return std::fma(r, std::fma(-x, r, Real{1}), r);
#else
  return 1 / x;
#endif
}

}  // namespace portable
}  // namespace lockstep::math
