/// The potentials of the bonded terms and the restraints, each with its forces. They are computed
/// in double precision, because rounding a position to a float would alone change a stiff bond's
/// force by 1e-3.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>

#include "lockstep/md/system.hpp"
#include "md/kernels/vec3.hpp"
#include "md/system/constants.hpp"

namespace lockstep::md {

/// The energy of one term, and the forces on the term's N atoms.
template <std::size_t N>
struct EnergyAndForces {
  double energy;
  Vec3Tuple<N> forces;
};

/// A harmonic bond: E = k (r - length)^2 / 2.
LOCKSTEP_HD EnergyAndForces<2> evaluate_term(const Bond& bond, const Vec3Tuple<2>& x) {
  const Vec3 d = x[1] - x[0];
  const double r = std::sqrt(dot(d, d));
  const double stretch = r - bond.length;
  const double slope_over_r = r > 0 ? bond.k * stretch / r : 0;
  return {bond.k * stretch * stretch / 2, {slope_over_r * d, -slope_over_r * d}};
}

/// A harmonic angle: E = k (theta - angle)^2 / 2.
LOCKSTEP_HD EnergyAndForces<3> evaluate_term(const Angle& angle, const Vec3Tuple<3>& x) {
  constexpr double kMinArea = 1e-12;  // A straight angle has no plane to bend in.
  const Vec3 u = x[0] - x[1];
  const Vec3 v = x[2] - x[1];
  const Vec3 normal = cross(u, v);
  const double area = std::sqrt(dot(normal, normal));
  const double bend = math::atan2(area, dot(u, v)) - angle.angle;
  const double torque = angle.k * bend / std::max(area, kMinArea);
  const Vec3 first = torque / dot(u, u) * cross(normal, u);
  const Vec3 last = torque / dot(v, v) * cross(v, normal);
  return {angle.k * bend * bend / 2, {first, -1 * (first + last), last}};
}

/// A periodic torsion, with the cosine and sine of its phase precomputed.
struct TorsionTerm {
  std::array<int, 4> atoms;
  int periodicity;
  double k;
  double cosine;
  double sine;
};

/// A periodic torsion: E = k (1 + cos(periodicity phi - phase)). The forces are those of Blondel
/// and Karplus (J. Comput. Chem. 17, 1132, 1996).
LOCKSTEP_HD EnergyAndForces<4> evaluate_term(const TorsionTerm& torsion, const Vec3Tuple<4>& x) {
  const Vec3 b1 = x[1] - x[0];
  const Vec3 b2 = x[2] - x[1];
  const Vec3 b3 = x[3] - x[2];
  const Vec3 m = cross(b1, b2);
  const Vec3 n = cross(b2, b3);
  const double inverse_m = rsqrt(dot(m, m));
  const double inverse_n = rsqrt(dot(n, n));
  const double inverse_b2 = rsqrt(dot(b2, b2));
  const double length = dot(b2, b2) * inverse_b2;
  const double cosine = dot(m, n) * inverse_m * inverse_n;
  const double sine = length * dot(b1, n) * inverse_m * inverse_n;
  // The loop forms exp(i (periodicity phi - phase)), and so needs no trigonometric function.
  double real = torsion.cosine;
  double imaginary = -torsion.sine;
  for (int power = 0; power < torsion.periodicity; ++power) {
    const double next_real = real * cosine - imaginary * sine;
    imaginary = real * sine + imaginary * cosine;
    real = next_real;
  }
  const double torque = torsion.k * torsion.periodicity * imaginary * length;
  const Vec3 first = -torque * inverse_m * inverse_m * m;
  const Vec3 last = torque * inverse_n * inverse_n * n;
  const Vec3 coupling = inverse_b2 * inverse_b2 * (dot(b3, b2) * last - dot(b1, b2) * first);
  return {torsion.k * (1 + real), {first, coupling - first, -1 * (coupling + last), last}};
}

/// A nonbonded exception: the Coulomb and Lennard-Jones energy of one pair, with no cut-off.
LOCKSTEP_HD EnergyAndForces<2> evaluate_term(const Exception& pair, const Vec3Tuple<2>& x) {
  const Vec3 d = x[1] - x[0];
  const double inverse_r = rsqrt(dot(d, d));
  const double ratio2 = pair.sigma * pair.sigma * inverse_r * inverse_r;
  const double ratio6 = ratio2 * ratio2 * ratio2;
  const double attraction = 4 * pair.epsilon * ratio6;
  const double coulomb = kCoulomb * pair.charge_product * inverse_r;
  const double slope_over_r = (attraction * (6 - 12 * ratio6) - coulomb) * inverse_r * inverse_r;
  return {attraction * (ratio6 - 1) + coulomb, {slope_over_r * d, -slope_over_r * d}};
}

/// A position restraint: E = k |x - position|^2.
LOCKSTEP_HD EnergyAndForces<1> evaluate_term(const Restraint& restraint, const Vec3Tuple<1>& x) {
  const Vec3 d = x[0] - restraint.position;
  return {restraint.k * dot(d, d), {-2 * restraint.k * d}};
}

}  // namespace lockstep::md
