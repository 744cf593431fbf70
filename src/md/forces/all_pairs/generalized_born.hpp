/// The formulas of the generalised Born models of Hawkins, Cramer and Truhlar (Chem. Phys. Lett.
/// 246, 122, 1995) and of Onufriev, Bashford and Case (Proteins 55, 383, 2004).
///
/// An atom's Born sum adds up its descreening by all other atoms. The descreening is the integral
/// of 1 / (4 pi r^4) over the other atom's scaled sphere, of radius S, outside the first atom's
/// offset radius. In all of these files, `slope_over_r` is a derivative by the distance r, divided
/// by r.
#pragma once

#include <algorithm>
#include <cmath>
#include <numbers>

#include "lockstep/md/system.hpp"
#include "md/kernels/vec3.hpp"
#include "md/system/constants.hpp"

namespace lockstep::md {

/// One pair's contribution to a Born sum.
template <class Real>
struct Descreening {
  Real value;
  Real slope_over_r;  ///< The derivative of the value by r, over r.
};

/// The exact descreening integral, valid at any distance. `counts_engulfed` adds the term for an
/// atom that lies inside the other atom's sphere.
template <class Real>
LOCKSTEP_HD Descreening<Real> descreening(Real r, Real offset_radius, Real scaled_radius,
                                          bool counts_engulfed) {
  if (offset_radius >= r + scaled_radius) {
    return {0, 0};
  }
  const Real inverse_r = reciprocal(r);
  const Real l = reciprocal(std::max(offset_radius, std::abs(r - scaled_radius)));
  const Real u = reciprocal(r + scaled_radius);
  const Real squares = (l - u) * (l + u) / 8;
  const Real logarithm =
      math::log(u * std::max(offset_radius, std::abs(r - scaled_radius))) * inverse_r / 4;
  const Real ratio = scaled_radius * scaled_radius * inverse_r;
  Real value = (l - u) / 2 + (ratio - r) * squares + logarithm;
  Real slope = -((ratio + r) * squares + logarithm) * inverse_r;
  if (offset_radius < scaled_radius - r) {
    value += counts_engulfed ? reciprocal(offset_radius) - l : 0;
    slope += counts_engulfed ? 0 : l * l;
  }
  return {value, slope * inverse_r};
}

/// The coefficients of the descreening series. Where the spheres don't overlap, with w = 1 / r^2
/// and x = S^2 w, the integral needs no logarithm:
///   value        = S^3 w^2 sum of a_k x^k,   a_k = (k + 1) / (2k + 3);
///   slope_over_r = S^3 w^3 sum of -(2k + 4) a_k x^k.
/// In single precision the series is also more accurate than the exact form, whose terms cancel.
template <bool kDerivative>
constexpr double series_coefficient(int k) {
  return (kDerivative ? -(2 * k + 4.0) : 1) * (k + 1) / (2 * k + 3);
}

/// The series is used from this many scaled radii on, with enough terms for each precision.
inline constexpr double kSeriesRadii = 3;
template <class Real>
inline constexpr int kSeriesTerms = sizeof(Real) == sizeof(float) ? 7 : 17;
/// From this many of the largest scaled radii on, three terms give a Born sum to single precision.
inline constexpr double kFarRadii = 6;

/// Sums the descreening series, divided by its first term, by Horner's rule.
template <bool kDerivative, int kFirst = 0, class Real>
LOCKSTEP_HD Real relative_series(Real x) {
  constexpr auto kCoefficient = static_cast<Real>(series_coefficient<kDerivative>(kFirst) /
                                                  series_coefficient<kDerivative>(0));
  if constexpr (kFirst + 1 == kSeriesTerms<Real>) {
    return kCoefficient;
  } else {
    return std::fma(relative_series<kDerivative, kFirst + 1>(x), x, kCoefficient);
  }
}

struct BornRadius {
  double value;
  double slope;  ///< The derivative of the radius by the Born sum.
};

/// Turns an atom's Born sum into its effective Born radius. `neck` is null unless the model has
/// necks.
LOCKSTEP_HD BornRadius born_radius(SolventModel model, const NeckAtom* neck, double offset_radius,
                                   double sum) {
  if (model == SolventModel::hct) {
    const double radius = offset_radius / (1 - offset_radius * sum);
    return {radius, radius * radius};
  }
  // These are the OBC paper's fits I and II of tanh(alpha psi - beta psi^2 + gamma psi^3).
  constexpr Vec3 kObc1{0.8, 0, 2.909125};
  constexpr Vec3 kObc2{1, 0.8, 4.85};
  const Vec3 obc = model == SolventModel::obc1 ? kObc1 : kObc2;
  const auto [alpha, beta, gamma] =
      neck != nullptr ? Vec3{neck->alpha, neck->beta, neck->gamma} : obc;
  const double ratio = offset_radius / (offset_radius + radius_offset(model));
  const double psi = offset_radius * sum;
  const double t = math::tanh(psi * (alpha + psi * (gamma * psi - beta)));
  const double radius = offset_radius / (1 - ratio * t);
  return {radius,
          radius * radius * ratio * (1 - t * t) * (alpha + psi * (3 * gamma * psi - 2 * beta))};
}

/// The dielectric screening. The polarisation energy of two charges at the effective distance f is
/// -q q (solute_factor - solvent_factor exp(-kappa f)) (1 / f - shift).
template <class Real>
struct Screening {
  Real solute_factor;   ///< One over the solute's dielectric constant. The charges hold Coulomb's
                        ///< constant.
  Real solvent_factor;  ///< One over the solvent's dielectric constant.
  Real kappa;
  Real shift;
};

struct SelfEnergy {
  double value;
  double slope;  ///< The derivative of the energy by the Born radius.
};

/// The polarisation energy of an atom's own charge, plus the atom's surface term (Schaefer, Bartels
/// and Karplus, J. Mol. Biol. 284, 835, 1998).
LOCKSTEP_HD SelfEnergy self_energy(const Screening<double>& screening, double surface_tension,
                                   double charge, double radius, double born) {
  const double inverse_born = 1 / born;
  const double solvent_factor = screening.kappa > 0
                                    ? screening.solvent_factor * math::exp(-screening.kappa * born)
                                    : screening.solvent_factor;
  const double unscreened = -charge * charge * inverse_born / 2;
  const double polar = unscreened * (screening.solute_factor - solvent_factor);
  const double cube = radius * radius * radius * inverse_born * inverse_born * inverse_born;
  const double accessible_radius = radius + kProbeRadius;
  const double surface =
      4 * std::numbers::pi * surface_tension * accessible_radius * accessible_radius * cube * cube;
  return {polar + surface,
          unscreened * screening.kappa * solvent_factor - (polar + 6 * surface) * inverse_born};
}

}  // namespace lockstep::md
