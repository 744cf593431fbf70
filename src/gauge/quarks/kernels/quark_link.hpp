/// The links as the hopping term stores them: SU(2) in 4 real numbers, and SU(3) in 8.
///
/// The hopping term is bound by memory, and with two rows an SU(3) link would be two thirds of its
/// traffic. The usual 8 numbers, of Bunk and Sommer, need trigonometric functions and are singular
/// near the identity. Here U = diag(1, V) R diag(1, W) instead, where V and W are in SU(2), and R
/// rotates the first two colours by ((z, s), (-s, conj z)) with a real s. Each factor is a point on
/// a sphere, which is stored by stereographic projection. That loses no precision anywhere, and a
/// colour vector takes the three factors in fewer operations than a matrix of two rows.
#pragma once

#include "gauge/group/su2.hpp"
#include "gauge/quarks/kernels/spinor.hpp"

namespace lockstep::gauge {

/// In 16 bits, a number from -1 to 1 is stored as an integer up to this.
inline constexpr float kLinkRange = 32767;

/// The complex numbers that store a link.
template <int N>
inline constexpr int kLinkEntries = N == 2 ? 2 : 4;

template <class T>
struct FactoredSU3 {
  SU2<T> left;
  SU2<T> right;
  Complex<T> z;
  T s;
};

/// Sets (upper, lower) to u (x, y).
template <class T>
LOCKSTEP_HD void rotate(const SU2<T>& u, const Complex<T>& x, const Complex<T>& y,
                        Complex<T>& upper, Complex<T>& lower) {
  upper = mul_add(u.a, x, u.b * y);
  lower = mul_add(conj(u.a), y, -conj(u.b) * x);
}

template <class T>
LOCKSTEP_HD HalfSpinor<T, 2> operator*(const SU2<T>& u, const HalfSpinor<T, 2>& h) {
  HalfSpinor<T, 2> product;
  LOCKSTEP_UNROLL
  for (int first = 0; first < 4; first += 2) {
    rotate(u, h[first], h[first + 1], product[first], product[first + 1]);
  }
  return product;
}

template <class T>
LOCKSTEP_HD HalfSpinor<T, 3> operator*(const FactoredSU3<T>& u, const HalfSpinor<T, 3>& h) {
  HalfSpinor<T, 3> product;
  LOCKSTEP_UNROLL
  for (int first = 0; first < 6; first += 3) {
    Complex<T> second;
    Complex<T> third;
    rotate(u.right, h[first + 1], h[first + 2], second, third);
    product[first] = mul_add(u.z, h[first], u.s * second);
    second = mul_add(conj(u.z), second, -(u.s * h[first]));
    rotate(u.left, second, third, product[first + 1], product[first + 2]);
  }
  return product;
}

/// 1 or -1. CPU vectors overload it.
LOCKSTEP_HD float sign_of(float x) { return std::copysign(1.0F, x); }

/// The stereographic coordinates of a point (q0, q) on a unit sphere are q / (1 + q0). They are
/// unbounded, which suits floating-point numbers.
///
/// In 16 bits, the point is negated if need be, so that its coordinates lie from -1 to 1. The first
/// of them then gives up a bit for that sign, unless the sign is known to be positive.
template <bool kIsFixed, bool kIsSigned, int K>
struct Stereographic {
  static constexpr float kMiddle = 16384;

  LOCKSTEP_HD static std::array<double, K> coordinates(double q0, std::array<double, K> q) {
    // A point this near the pole is moved to where its coordinates' squares fit a float.
    constexpr double kLeast = 1e-18;
    const double sign = kIsFixed && q0 < 0 ? -1 : 1;
    double norm2 = 0;
    for (const double part : q) {
      norm2 = fma(part, part, norm2);
    }
    if (sign * q0 < 0 && norm2 < kLeast * kLeast) {
      q[0] = kLeast;
      norm2 = kLeast * kLeast;
    }
    const double factor = sign * q0 >= 0 ? sign / (1 + sign * q0) : (1 - q0) / norm2;
    for (double& part : q) {
      part *= kIsFixed ? factor * kLinkRange : factor;
    }
    q[0] = kIsFixed && kIsSigned ? sign * fma(q[0], (kMiddle - 1) / double{kLinkRange}, +kMiddle)
                                 : q[0];
    return q;
  }

  template <class T>
  LOCKSTEP_HD static std::array<T, K + 1> point(std::array<T, K> p) {
    constexpr float kRadius = kIsFixed ? kLinkRange : 1;
    T sign = 1;
    if constexpr (kIsFixed && kIsSigned) {
      sign = sign_of(p[0]);
      p[0] = fma(sign, p[0], T(-kMiddle)) * T(kLinkRange / (kMiddle - 1));
    }
    T norm2 = kRadius * kRadius;
    LOCKSTEP_UNROLL
    for (const T& part : p) {
      norm2 = fma(part, part, norm2);
    }
    const T factor = sign * T(2 * kRadius) * math::portable::reciprocal_of_normal(norm2);
    std::array<T, K + 1> q;
    q[0] = fma(factor, T(kRadius), -sign);
    LOCKSTEP_UNROLL
    for (int i = 0; i < K; ++i) {
      q[i + 1] = factor * p[i];
    }
    return q;
  }
};

/// Factors an element of SU(3). The left factor has a real part of 0 or more.
LOCKSTEP_HD FactoredSU3<double> factored(const Matrix<double, 3>& u) {
  // Where the rotation is trivial, any right factor serves, and the left one makes up for it.
  constexpr double kLeast = 1e-100;
  const double s = sqrt(abs2(u(0, 1)) + abs2(u(0, 2)));
  SU2<double> right{{1, 0}, {0, 0}};
  if (s > kLeast) {
    right = (1 / s) * SU2<double>{u(0, 1), u(0, 2)};
  }
  const auto last_column = [&](int row) {
    return mul_add(u(row, 2), right.a, -u(row, 1) * right.b);
  };
  const SU2<double> left{conj(last_column(2)), last_column(1)};
  const double sign = left.a.re < 0 ? -1 : 1;
  return {sign * left, sign * right, u(0, 0), sign * s};
}

/// The numbers that store a link, which are integers to be rounded if `kIsFixed`.
template <bool kIsFixed>
LOCKSTEP_HD Entries<double, 2> link_entries(const Matrix<double, 2>& u) {
  return multiple(kIsFixed ? double{kLinkRange} : 1, u.rows[0]);
}

template <bool kIsFixed>
LOCKSTEP_HD Entries<double, 4> link_entries(const Matrix<double, 3>& link) {
  const FactoredSU3<double> u = factored(link);
  const auto v = Stereographic<kIsFixed, false, 3>::coordinates(
      u.left.a.re, {u.left.a.im, u.left.b.re, u.left.b.im});
  const auto w = Stereographic<kIsFixed, true, 3>::coordinates(
      u.right.a.re, {u.right.a.im, u.right.b.re, u.right.b.im});
  const auto r = Stereographic<kIsFixed, true, 2>::coordinates(u.z.re, {u.z.im, u.s});
  return {{{v[0], v[1]}, {v[2], w[0]}, {w[1], w[2]}, {r[0], r[1]}}};
}

/// The link that some numbers store.
template <bool kIsFixed, class T>
LOCKSTEP_HD SU2<T> link_from(const Entries<T, 2>& stored) {
  return T(kIsFixed ? 1 / kLinkRange : 1) * SU2<T>{stored[0], stored[1]};
}

template <bool kIsFixed, class T>
LOCKSTEP_HD FactoredSU3<T> link_from(const Entries<T, 4>& stored) {
  const auto v = Stereographic<kIsFixed, false, 3>::point(
      std::array<T, 3>{stored[0].re, stored[0].im, stored[1].re});
  const auto w = Stereographic<kIsFixed, true, 3>::point(
      std::array<T, 3>{stored[1].im, stored[2].re, stored[2].im});
  const auto r =
      Stereographic<kIsFixed, true, 2>::point(std::array<T, 2>{stored[3].re, stored[3].im});
  return {{{v[0], v[1]}, {v[2], v[3]}}, {{w[0], w[1]}, {w[2], w[3]}}, {r[0], r[1]}, r[2]};
}

}  // namespace lockstep::gauge
