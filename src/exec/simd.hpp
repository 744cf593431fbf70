/// A vector of reals that stands in for one real in a formula, on processors with AVX2 and FMA.
///
/// Each lane rounds as the scalar formula does. Use it inside `run_with_avx2`, which inlines it.
#pragma once

#include <immintrin.h>

#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <type_traits>

#include "lockstep/exec/portable.hpp"

namespace lockstep::exec {
namespace avx2 {

// These functions take references, because the ABI passes a vector by value differently with and
// without AVX.
#define LOCKSTEP_AVX2 [[gnu::target("avx2,fma")]] inline

LOCKSTEP_AVX2 void multiply_add(const __m256d& a, const __m256d& b, __m256d& sum) {
  sum = _mm256_fmadd_pd(a, b, sum);
}
LOCKSTEP_AVX2 void multiply_add(const __m256& a, const __m256& b, __m256& sum) {
  sum = _mm256_fmadd_ps(a, b, sum);
}
LOCKSTEP_AVX2 void take_root(__m256d& x) { x = _mm256_sqrt_pd(x); }
LOCKSTEP_AVX2 void take_root(__m256& x) { x = _mm256_sqrt_ps(x); }
LOCKSTEP_AVX2 void spread(double x, __m256d& lanes) { lanes = _mm256_set1_pd(x); }
LOCKSTEP_AVX2 void spread(float x, __m256& lanes) { lanes = _mm256_set1_ps(x); }

/// Loads two doubles at `offset` from each lane's pointer, and transposes them into two vectors.
LOCKSTEP_AVX2 void transpose(const std::array<const double*, 4>& lanes, int offset, __m256d& first,
                             __m256d& second) {
  const __m256d even = _mm256_loadu2_m128d(lanes[2] + offset, lanes[0] + offset);
  const __m256d odd = _mm256_loadu2_m128d(lanes[3] + offset, lanes[1] + offset);
  first = _mm256_unpacklo_pd(even, odd);
  second = _mm256_unpackhi_pd(even, odd);
}

/// Loads four floats at `offset` from each lane's pointer, and transposes them into four vectors.
LOCKSTEP_AVX2 void transpose(const std::array<const float*, 8>& lanes, int offset, __m256& first,
                             __m256& second, __m256& third, __m256& fourth) {
  constexpr int kLowPairs = 0x44;
  constexpr int kHighPairs = 0xee;
  const __m256 a = _mm256_loadu2_m128(lanes[4] + offset, lanes[0] + offset);
  const __m256 b = _mm256_loadu2_m128(lanes[5] + offset, lanes[1] + offset);
  const __m256 c = _mm256_loadu2_m128(lanes[6] + offset, lanes[2] + offset);
  const __m256 d = _mm256_loadu2_m128(lanes[7] + offset, lanes[3] + offset);
  first = _mm256_shuffle_ps(_mm256_unpacklo_ps(a, b), _mm256_unpacklo_ps(c, d), kLowPairs);
  second = _mm256_shuffle_ps(_mm256_unpacklo_ps(a, b), _mm256_unpacklo_ps(c, d), kHighPairs);
  third = _mm256_shuffle_ps(_mm256_unpackhi_ps(a, b), _mm256_unpackhi_ps(c, d), kLowPairs);
  fourth = _mm256_shuffle_ps(_mm256_unpackhi_ps(a, b), _mm256_unpackhi_ps(c, d), kHighPairs);
}

#undef LOCKSTEP_AVX2

template <class T>
struct Register;
template <>
struct Register<double> {
  using Integers [[gnu::vector_size(16)]] = int;
  __m256d lanes;
};
template <>
struct Register<float> {
  using Integers [[gnu::vector_size(32)]] = int;
  __m256 lanes;
};

}  // namespace avx2

/// The outcome of comparing two `Simd<T>`: a bit for each lane.
template <class T>
struct LaneMask {
  unsigned bits;

  friend bool any(LaneMask mask) { return mask.bits != 0; }
};

template <class T>
struct Simd : avx2::Register<T> {
  using Scalar = T;
  static constexpr int kLanes = sizeof(avx2::Register<T>) / sizeof(T);

  Simd() = default;

  template <class Number>
    requires std::is_arithmetic_v<Number>
  Simd(Number x) {  // NOLINT(google-explicit-constructor): formulas write plain constants.
    avx2::spread(static_cast<T>(x), this->lanes);
  }

  explicit Simd(const std::array<T, kLanes>& values) {
    std::memcpy(&this->lanes, &values, sizeof values);
  }

  [[nodiscard]] std::array<T, kLanes> values() const {
    std::array<T, kLanes> values;
    std::memcpy(&values, &this->lanes, sizeof values);
    return values;
  }

  Simd& operator+=(const Simd& b) { return this->lanes += b.lanes, *this; }
  Simd& operator-=(const Simd& b) { return this->lanes -= b.lanes, *this; }
  Simd& operator*=(const Simd& b) { return this->lanes *= b.lanes, *this; }
  Simd& operator/=(const Simd& b) { return this->lanes /= b.lanes, *this; }

  friend Simd operator+(Simd a, const Simd& b) { return a += b; }
  friend Simd operator-(Simd a, const Simd& b) { return a -= b; }
  friend Simd operator*(Simd a, const Simd& b) { return a *= b; }
  friend Simd operator/(Simd a, const Simd& b) { return a /= b; }
  friend Simd operator-(Simd a) { return a.lanes = -a.lanes, a; }

  friend Simd fma(const Simd& a, const Simd& b, Simd c) {
    return avx2::multiply_add(a.lanes, b.lanes, c.lanes), c;
  }
  friend Simd sqrt(Simd a) { return avx2::take_root(a.lanes), a; }
  friend Simd rsqrt(const Simd& a) { return 1 / sqrt(a); }
  friend Simd atan2(Simd y, const Simd& x) {
    for (int lane = 0; lane < kLanes; ++lane) {
      y.lanes[lane] = std::atan2(y.lanes[lane], x.lanes[lane]);
    }
    return y;
  }

  friend LaneMask<T> operator>(const Simd& a, const Simd& b) {
    return lanes_where([&](int lane) { return a.lanes[lane] > b.lanes[lane]; });
  }
  friend LaneMask<T> operator==(const Simd& a, const Simd& b) {
    return lanes_where([&](int lane) { return a.lanes[lane] == b.lanes[lane]; });
  }

 private:
  template <class Holds>
  static LaneMask<T> lanes_where(const Holds& holds) {
    unsigned bits = 0;
    for (int lane = 0; lane < kLanes; ++lane) {
      bits |= static_cast<unsigned>(holds(lane)) << lane;
    }
    return {bits};
  }
};

/// The scalars of a `Value` that consists only of `Simd<T>` members, indexed by member and lane.
template <class T, class Value>
using Numbers = std::array<std::array<T, Simd<T>::kLanes>, sizeof(Value) / sizeof(Simd<T>)>;

/// Blends two such values: takes the lanes of `chosen` where the mask is set, and the lanes of
/// `usual` elsewhere. The blend is slow unless the mask is empty.
template <class T, class Value>
Value where(LaneMask<T> mask, const Value& chosen, const Value& usual) {
  if (!any(mask)) [[likely]] {
    return usual;
  }
  const auto from = std::bit_cast<Numbers<T, Value>>(chosen);
  auto mixed = std::bit_cast<Numbers<T, Value>>(usual);
  for (unsigned rest = mask.bits; rest != 0; rest &= rest - 1) {
    const int lane = std::countr_zero(rest);
    LOCKSTEP_NO_UNROLL
    for (std::size_t i = 0; i < mixed.size(); ++i) {
      mixed[i][lane] = from[i][lane];
    }
  }
  return std::bit_cast<Value>(mixed);
}

}  // namespace lockstep::exec
