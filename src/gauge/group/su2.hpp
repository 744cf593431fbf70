/// SU(2), as the first row (a, b) of the matrix ((a, b), (-conj b, conj a)).
#pragma once

#include "gauge/group/algebra.hpp"
#include "gauge/group/matrix.hpp"

namespace lockstep::gauge {

template <class T>
struct SU2 {
  using Real = T;
  using Sum = SU2;  ///< A real linear combination of elements has the same form.
  using Algebra = gauge::Algebra<T, 3>;
  using Stored = std::array<Row<T, 2>, 1>;
  using Double = SU2<double>;
  using Single = SU2<float>;
  static constexpr int kColours = 2;

  Complex<T> a, b;

  /// Makes an element from a stored row of either precision.
  template <class Rows>
  LOCKSTEP_HD static SU2 unpack(const Rows& stored) {
    const auto entry = [&](int j) {
      return Complex<T>{static_cast<T>(stored[0][j].re), static_cast<T>(stored[0][j].im)};
    };
    return {entry(0), entry(1)};
  }

  LOCKSTEP_HD static SU2 from_matrix(const Matrix<double, 2>& m) { return unpack(m.rows); }
  LOCKSTEP_HD static SU2 from_sum(const SU2& sum) { return sum; }
  [[nodiscard]] LOCKSTEP_HD Stored pack() const { return {Row<T, 2>{a, b}}; }

  /// Projects w onto the algebra, as the components Re tr(T_a w) for T_a = i sigma_a / 2.
  LOCKSTEP_HD static Algebra project(const SU2& w) { return {{-w.b.im, -w.b.re, -w.a.im}}; }

  /// The sum of x[a] T_a.
  LOCKSTEP_HD static SU2 expand(const Algebra& algebra) {
    const Algebra v = T(0.5) * algebra;
    return {{0, v.x[2]}, {v.x[1], v.x[0]}};
  }

  /// exp(i v.sigma) - 1 = cos|v| - 1 + i v.sigma sin|v| / |v|.
  LOCKSTEP_HD static SU2 expm1_series(const Algebra& algebra) {
    const Algebra v = T(0.5) * algebra;
    const auto [cosine, sinc] = cos_sinc_series(norm2<T>(v));
    return {{cosine, sinc * v.x[2]}, {sinc * v.x[1], sinc * v.x[0]}};
  }
};

template <class T>
LOCKSTEP_HD SU2<T> adjoint(const SU2<T>& u) {
  return {conj(u.a), -u.b};
}

template <class T>
LOCKSTEP_HD SU2<T> operator+(const SU2<T>& u, const SU2<T>& v) {
  return {u.a + v.a, u.b + v.b};
}

template <class T>
LOCKSTEP_HD SU2<T> operator*(T s, const SU2<T>& u) {
  return {s * u.a, s * u.b};
}

template <class T>
LOCKSTEP_HD SU2<T> operator*(const SU2<T>& u, const SU2<T>& v) {
  return {mul_add(u.a, v.a, -u.b * conj(v.b)), mul_add(u.a, v.b, u.b * conj(v.a))};
}

/// s v + w.
template <class T>
LOCKSTEP_HD SU2<T> mul_add(T s, const SU2<T>& v, const SU2<T>& w) {
  return {mul_add(s, v.a, w.a), mul_add(s, v.b, w.b)};
}

/// u v + w.
template <class T>
LOCKSTEP_HD SU2<T> mul_add(const SU2<T>& u, const SU2<T>& v, const SU2<T>& w) {
  return {mul_add(u.a, v.a, mul_add(-u.b, conj(v.b), w.a)),
          mul_add(u.a, v.b, mul_add(u.b, conj(v.a), w.b))};
}

/// z u, where z is 1 or -1.
template <class T>
LOCKSTEP_HD SU2<T> times_centre(const Complex<double>& z, const SU2<T>& u) {
  return T(static_cast<Scalar<T>>(z.re)) * u;
}

/// Re tr(u adjoint(v)).
template <class T>
LOCKSTEP_HD T re_trace_adjoint(const SU2<T>& u, const SU2<T>& v) {
  return 2 * re_dot_add(u.a, v.a, re_dot_add(u.b, v.b, T(0)));
}

template <class T>
LOCKSTEP_HD Matrix<T, 2> to_matrix(const SU2<T>& u) {
  return {{Row<T, 2>{u.a, u.b}, Row<T, 2>{-conj(u.b), conj(u.a)}}};
}

/// Scales u to determinant 1. Applied to a Gaussian row, that gives the Haar measure.
template <class T>
LOCKSTEP_HD SU2<T> reunitarise(const SU2<T>& u) {
  return 1 / sqrt(T(0.5) * re_trace_adjoint(u, u)) * u;
}

}  // namespace lockstep::gauge
