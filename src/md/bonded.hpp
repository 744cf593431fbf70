/// Terms between a few atoms, in double precision. A stiff bond needs it: a float's rounding of a
/// position alone would change its force by 1e-3.
#pragma once

#include "md/born.hpp"

namespace lockstep::md {

template <std::size_t N>
using Points = std::array<Vec, N>;

template <std::size_t N>
struct Interaction {
  double energy;
  Points<N> forces;
};

/// In device memory.
template <class T>
struct TermList {
  const T* terms;
  int count;
};

LOCKSTEP_HD Interaction<2> interact(const Bond& bond, const Points<2>& x) {
  const Vec d = x[1] - x[0];
  const double r = std::sqrt(dot(d, d));
  const double stretch = r - bond.length;
  const double pull = r > 0 ? bond.k * stretch / r : 0;
  return {bond.k * stretch * stretch / 2, {pull * d, -pull * d}};
}

LOCKSTEP_HD Interaction<3> interact(const Angle& angle, const Points<3>& x) {
  constexpr double kMinArea = 1e-12;  // A straight angle has no plane to bend in.
  const Vec u = x[0] - x[1];
  const Vec v = x[2] - x[1];
  const Vec normal = cross(u, v);
  const double area = std::sqrt(dot(normal, normal));
  const double bend = std::atan2(area, dot(u, v)) - angle.angle;
  const double torque = angle.k * bend / std::max(area, kMinArea);
  const Vec first = torque / dot(u, u) * cross(normal, u);
  const Vec last = torque / dot(v, v) * cross(v, normal);
  return {angle.k * bend * bend / 2, {first, -1 * (first + last), last}};
}

/// A torsion with its phase's cosine and sine worked out.
struct Twist {
  std::array<int, 4> atoms;
  int periodicity;
  double k;
  double cosine;
  double sine;
};

/// The forces are those of Blondel and Karplus (J. Comput. Chem. 17, 1132, 1996).
LOCKSTEP_HD Interaction<4> interact(const Twist& twist, const Points<4>& x) {
  const Vec before = x[1] - x[0];
  const Vec axis = x[2] - x[1];
  const Vec after = x[3] - x[2];
  const Vec m = cross(before, axis);
  const Vec n = cross(axis, after);
  const double inverse_m = rsqrt(dot(m, m));
  const double inverse_n = rsqrt(dot(n, n));
  const double inverse_axis = rsqrt(dot(axis, axis));
  const double length = dot(axis, axis) * inverse_axis;
  const double cosine = dot(m, n) * inverse_m * inverse_n;
  const double sine = length * dot(before, n) * inverse_m * inverse_n;
  double real = twist.cosine;  // Of exp(i (periodicity phi - phase)).
  double imaginary = -twist.sine;
  for (int turn = 0; turn < twist.periodicity; ++turn) {
    const double turned = real * cosine - imaginary * sine;
    imaginary = real * sine + imaginary * cosine;
    real = turned;
  }
  const double torque = twist.k * twist.periodicity * imaginary * length;
  const Vec first = -torque * inverse_m * inverse_m * m;
  const Vec last = torque * inverse_n * inverse_n * n;
  const Vec lever =
      inverse_axis * inverse_axis * (dot(after, axis) * last - dot(before, axis) * first);
  return {twist.k * (1 + real), {first, lever - first, -1 * (lever + last), last}};
}

LOCKSTEP_HD Interaction<2> interact(const Exception& pair, const Points<2>& x) {
  const Vec d = x[1] - x[0];
  const double inverse_r = rsqrt(dot(d, d));
  const double ratio2 = pair.sigma * pair.sigma * inverse_r * inverse_r;
  const double ratio6 = ratio2 * ratio2 * ratio2;
  const double attraction = 4 * pair.epsilon * ratio6;
  const double coulomb = kCoulomb * pair.charge_product * inverse_r;
  const double pull = (attraction * (6 - 12 * ratio6) - coulomb) * inverse_r * inverse_r;
  return {attraction * (ratio6 - 1) + coulomb, {pull * d, -pull * d}};
}

LOCKSTEP_HD Interaction<1> interact(const Restraint& restraint, const Points<1>& x) {
  const Vec d = x[0] - restraint.position;
  return {restraint.k * dot(d, d), {-2 * restraint.k * d}};
}

}  // namespace lockstep::md
