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

/// The angle at the middle one of three atoms.
class Bend {
 public:
  LOCKSTEP_HD explicit Bend(const Vec3Tuple<3>& x)
      : u_(x[0] - x[1]),
        v_(x[2] - x[1]),
        normal_(cross(u_, v_)),
        area_(std::sqrt(dot(normal_, normal_))) {}

  [[nodiscard]] LOCKSTEP_HD double angle() const { return math::atan2(area_, dot(u_, v_)); }

  /// Returns the forces of an energy with this derivative by the angle.
  [[nodiscard]] LOCKSTEP_HD Vec3Tuple<3> forces(double slope) const {
    constexpr double kMinArea = 1e-12;  // A straight angle has no plane to bend in.
    const double torque = slope / std::max(area_, kMinArea);
    const Vec3 first = torque / dot(u_, u_) * cross(normal_, u_);
    const Vec3 last = torque / dot(v_, v_) * cross(v_, normal_);
    return {first, -1 * (first + last), last};
  }

 private:
  Vec3 u_;
  Vec3 v_;
  Vec3 normal_;
  double area_;
};

/// A harmonic angle: E = k (theta - angle)^2 / 2.
LOCKSTEP_HD EnergyAndForces<3> evaluate_term(const Angle& angle, const Vec3Tuple<3>& x) {
  const Bend bend(x);
  const double excess = bend.angle() - angle.angle;
  return {angle.k * excess * excess / 2, bend.forces(angle.k * excess)};
}

/// The dihedral angle of four atoms. The forces are those of Blondel and Karplus (J. Comput. Chem.
/// 17, 1132, 1996).
class Dihedral {
 public:
  LOCKSTEP_HD explicit Dihedral(const Vec3Tuple<4>& x)
      : b1_(x[1] - x[0]),
        b2_(x[2] - x[1]),
        b3_(x[3] - x[2]),
        m_(cross(b1_, b2_)),
        n_(cross(b2_, b3_)),
        inverse_m_(rsqrt(dot(m_, m_))),
        inverse_n_(rsqrt(dot(n_, n_))),
        inverse_b2_(rsqrt(dot(b2_, b2_))),
        length_(dot(b2_, b2_) * inverse_b2_) {}

  [[nodiscard]] LOCKSTEP_HD double cosine() const { return dot(m_, n_) * inverse_m_ * inverse_n_; }
  [[nodiscard]] LOCKSTEP_HD double sine() const {
    return length_ * dot(b1_, n_) * inverse_m_ * inverse_n_;
  }
  [[nodiscard]] LOCKSTEP_HD double angle() const { return math::atan2(sine(), cosine()); }

  /// Returns the forces of an energy with this derivative by the angle.
  [[nodiscard]] LOCKSTEP_HD Vec3Tuple<4> forces(double slope) const {
    const double torque = -slope * length_;
    const Vec3 first = -torque * inverse_m_ * inverse_m_ * m_;
    const Vec3 last = torque * inverse_n_ * inverse_n_ * n_;
    const Vec3 coupling =
        inverse_b2_ * inverse_b2_ * (dot(b3_, b2_) * last - dot(b1_, b2_) * first);
    return {first, coupling - first, -1 * (coupling + last), last};
  }

 private:
  Vec3 b1_;
  Vec3 b2_;
  Vec3 b3_;
  Vec3 m_;
  Vec3 n_;
  double inverse_m_;
  double inverse_n_;
  double inverse_b2_;
  double length_;
};

/// A periodic torsion, with the cosine and sine of its phase precomputed.
struct TorsionTerm {
  std::array<int, 4> atoms;
  int periodicity;
  double k;
  double cosine;
  double sine;
};

/// A periodic torsion: E = k (1 + cos(periodicity phi - phase)).
LOCKSTEP_HD EnergyAndForces<4> evaluate_term(const TorsionTerm& torsion, const Vec3Tuple<4>& x) {
  const Dihedral dihedral(x);
  const double cosine = dihedral.cosine();
  const double sine = dihedral.sine();
  // The loop forms exp(i (periodicity phi - phase)), and so needs no trigonometric function.
  double real = torsion.cosine;
  double imaginary = -torsion.sine;
  for (int power = 0; power < torsion.periodicity; ++power) {
    const double next_real = real * cosine - imaginary * sine;
    imaginary = real * sine + imaginary * cosine;
    real = next_real;
  }
  return {torsion.k * (1 + real), dihedral.forces(-torsion.k * torsion.periodicity * imaginary)};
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
