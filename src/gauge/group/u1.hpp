/// U(1), as a complex number. Its generator i / sqrt(2) is normalised like the other groups'.
#pragma once

#include <numbers>

#include "gauge/group/algebra.hpp"
#include "gauge/group/matrix.hpp"

namespace lockstep::gauge {

template <class T>
struct U1 : Matrix<T, 1> {
  using Sum = Matrix<T, 1>;
  using Algebra = gauge::Algebra<T, 1>;
  using Stored = std::array<Row<T, 1>, 1>;
  using Double = U1<double>;
  using Single = U1<float>;
  static constexpr Scalar<T> kGenerator = std::numbers::sqrt2_v<Scalar<T>> / 2;

  LOCKSTEP_HD static U1 of(Complex<T> z) { return {{Stored{Row<T, 1>{z}}}}; }

  /// Makes an element from a stored number of either precision.
  template <class Rows>
  LOCKSTEP_HD static U1 unpack(const Rows& stored) {
    return of({static_cast<T>(stored[0][0].re), static_cast<T>(stored[0][0].im)});
  }

  LOCKSTEP_HD static U1 from_matrix(const Matrix<double, 1>& m) { return unpack(m.rows); }
  LOCKSTEP_HD static U1 from_sum(const Sum& sum) { return {sum}; }
  [[nodiscard]] LOCKSTEP_HD Stored pack() const { return this->rows; }

  /// Projects w onto the algebra, as the component Re(T w).
  LOCKSTEP_HD static Algebra project(const Sum& w) { return {{-kGenerator * w(0, 0).im}}; }

  /// The algebra element x T, as a matrix.
  LOCKSTEP_HD static Sum expand(const Algebra& algebra) {
    return of({0, kGenerator * algebra.x[0]});
  }

  /// Returns exp(i a) - 1, by squaring the series for half the angle, which is within their range.
  LOCKSTEP_HD static Sum expm1_series(const Algebra& algebra) {
    const T half = kGenerator / 2 * algebra.x[0];
    const auto [cosine, sinc] = cos_sinc_series(half * half);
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

/// Scales u to modulus 1. Applied to a Gaussian number, that gives the Haar measure.
template <class T>
LOCKSTEP_HD U1<T> reunitarise(const U1<T>& u) {
  return {1 / sqrt(re_trace_adjoint(u, u)) * u};
}

}  // namespace lockstep::gauge
