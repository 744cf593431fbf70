/// U(1), as a complex number. Its generator i / sqrt(2) is normalised like the other groups'.
#pragma once

#include <numbers>

#include "gauge/algebra.hpp"
#include "gauge/matrix.hpp"

namespace lockstep::gauge {

template <class T>
struct U1 : Matrix<T, 1> {
  using Sum = Matrix<T, 1>;
  using Algebra = gauge::Algebra<T, 1>;
  using Stored = std::array<Row<T, 1>, 1>;
  using Wide = U1<double>;
  using Narrow = U1<float>;
  static constexpr Scalar<T> kGenerator = std::numbers::sqrt2_v<Scalar<T>> / 2;

  LOCKSTEP_HD static U1 of(Complex<T> z) { return {{Stored{Row<T, 1>{z}}}}; }

  /// From a stored number of any precision.
  template <class Rows>
  LOCKSTEP_HD static U1 unpack(const Rows& stored) {
    return of({static_cast<T>(stored[0][0].re), static_cast<T>(stored[0][0].im)});
  }

  LOCKSTEP_HD static U1 from_matrix(const Matrix<double, 1>& m) { return unpack(m.rows); }
  LOCKSTEP_HD static U1 from_sum(const Sum& sum) { return {sum}; }
  [[nodiscard]] LOCKSTEP_HD Stored pack() const { return this->rows; }

  /// Re(T w).
  LOCKSTEP_HD static Algebra project(const Sum& w) { return {{-kGenerator * w(0, 0).im}}; }

  /// x T.
  LOCKSTEP_HD static Sum expand(const Algebra& algebra) {
    return of({0, kGenerator * algebra.x[0]});
  }

  /// exp(i a) - 1, from the series for half the angle, which is within their range.
  LOCKSTEP_HD static Sum expm1_series(const Algebra& algebra) {
    const T half = kGenerator / 2 * algebra.x[0];
    const auto [cosine, sinc] = circular_series(half * half);
    const Sum change = of({cosine, sinc * half});
    return mul_add(change, change, T(2) * change);
  }
};

template <class T>
LOCKSTEP_HD U1<T> adjoint(const U1<T>& u) {
  return {adjoint(to_matrix(u))};
}

template <class T>
LOCKSTEP_HD U1<T> operator*(const U1<T>& u, const U1<T>& v) {
  return {to_matrix(u) * to_matrix(v)};
}

/// Scales to modulus 1. A Gaussian number gives the Haar measure.
template <class T>
LOCKSTEP_HD U1<T> reunitarise(const U1<T>& u) {
  return {1 / sqrt(overlap(u, u)) * u};
}

}  // namespace lockstep::gauge
