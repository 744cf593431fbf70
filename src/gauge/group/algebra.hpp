/// Elements of a gauge group's Lie algebra, and what the groups' exponentials share.
#pragma once

#include <array>

#include "gauge/group/matrix.hpp"

namespace lockstep::gauge {

/// X = sum of x[a] T_a, with antihermitian generators normalised to tr(T_a T_b) = -delta_ab / 2.
template <class T, int Generators>
struct Algebra {
  static constexpr int kGenerators = Generators;
  static constexpr bool kIsStoredWhole = Generators >= kMinWarpColours * kMinWarpColours - 1;

  std::array<T, Generators> x;
};

template <class T, int N>
LOCKSTEP_HD Algebra<T, N> operator*(T s, Algebra<T, N> a) {
  LOCKSTEP_UNROLL
  for (int i = 0; i < N; ++i) {
    a.x[i] *= s;
  }
  return a;
}

/// s b + c.
template <class T, int N>
LOCKSTEP_HD Algebra<T, N> mul_add(T s, const Algebra<T, N>& b, Algebra<T, N> c) {
  LOCKSTEP_UNROLL
  for (int i = 0; i < N; ++i) {
    c.x[i] = fma(s, b.x[i], c.x[i]);
  }
  return c;
}

/// The scalar product -2 tr(X Y), which is the sum of the components' products, in the precision
/// `Accumulator`.
template <class Accumulator, class T, int N>
LOCKSTEP_HD Accumulator dot(const Algebra<T, N>& a, const Algebra<T, N>& b) {
  Accumulator sum = 0;
  LOCKSTEP_UNROLL
  for (int i = 0; i < N; ++i) {
    sum = fma(Accumulator{a.x[i]}, Accumulator{b.x[i]}, sum);
  }
  return sum;
}

template <class Accumulator, class T, int N>
LOCKSTEP_HD Accumulator norm2(const Algebra<T, N>& a) {
  return dot<Accumulator>(a, a);
}

/// The Taylor series of exp X is used while norm2(X) is at most this, where no eigenvalue exceeds
/// 1.155.
inline constexpr int kSeriesNorm2 = 4;

/// The series' degree, which leaves a remainder under 1.155^20 / 20! = 7e-18 in double precision
/// and 1.155^12 / 12! = 1.2e-8 in single.
template <class T>
inline constexpr int kSeriesDegree = sizeof(Scalar<T>) == sizeof(double) ? 19 : 11;

template <class T>
constexpr std::array<T, kSeriesDegree<T> + 1> inverse_factorials() {
  std::array<T, kSeriesDegree<T> + 1> result{};
  double factorial = 1;
  for (int k = 0; k <= kSeriesDegree<T>; ++k) {
    result[k] = static_cast<T>(1 / factorial);
    factorial *= k + 1;
  }
  return result;
}

/// Returns cos(a) - 1 and sin(a) / a, from their Taylor series in a^2.
template <class T>
LOCKSTEP_HD std::array<T, 2> cos_sinc_series(T angle2) {
  constexpr auto kTerms = inverse_factorials<Scalar<T>>();
  T cosine = 0;
  T sinc = 0;
  LOCKSTEP_UNROLL
  for (int k = kSeriesDegree<T>; k > 0; k -= 2) {
    sinc = fma(-angle2, sinc, kTerms[k]);
    cosine = fma(-angle2, cosine, k > 1 ? kTerms[k - 1] : 0);
  }
  return {cosine, sinc};
}

/// Returns exp X - 1 for a group beyond SU(3), by Horner's rule in X^2. Its eigenvalues are at most
/// 1.33, so one more term than `kSeriesDegree` leaves as small a remainder.
template <class Sum>
LOCKSTEP_HD Sum taylor_expm1(const Sum& x) {
  using T = typename Sum::Real;
  constexpr int kDegree = kSeriesDegree<T> + 1;
  const Sum square = x * x;
  // The sum is scaled by the degree's factorial, so that its coefficients are whole numbers.
  double ratio = 1;
  Sum sum = mul_add(T(kDegree), x, square);
  LOCKSTEP_NO_UNROLL
  for (int k = kDegree - 2; k > 0; k -= 2) {
    ratio *= (k + 2) * (k + 1);
    sum = mul_add(sum, square, T(ratio) * mul_add(T(k), x, square));
  }
  return T(1 / (2 * ratio)) * sum;
}

/// Returns exp(X) U, exact to rounding, by scaling and squaring: X is halved until the series
/// converges, and the result is squared back.
///
/// The product is formed as U + (exp X - 1) U. Rounding exp X itself, whose diagonal is just under
/// 1, would lengthen the links on average, and bias dH in single precision.
template <class Group>
LOCKSTEP_HD Group exp_times(typename Group::Algebra x, const Group& u) {
  using T = typename Group::Real;
  // This limit ends the loop on infinite input, which gives NaN.
  constexpr int kMaxHalvings = 64;
  using Count = typename RealTraits<T>::Count;
  Count halvings = 0;
  for (int pass = 0; any(norm2<T>(x) > kSeriesNorm2) && pass < kMaxHalvings; ++pass) {
    const auto is_large = norm2<T>(x) > kSeriesNorm2;
    x = where(is_large, T(0.5) * x, x);
    halvings = where(is_large, halvings + 1, halvings);
  }
  typename Group::Sum change = Group::expm1_series(x);
  LOCKSTEP_NO_UNROLL
  for (bool remains = any(halvings > 0); remains; remains = any(halvings > 0)) {
    change = where(halvings > 0, mul_add(change, change, T(2) * change), change);
    halvings -= 1;
  }
  return Group::from_sum(u + change * u);
}

}  // namespace lockstep::gauge
