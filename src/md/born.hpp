/// Born radii, after Hawkins, Cramer and Truhlar (Chem. Phys. Lett. 246, 122, 1995) and Onufriev,
/// Bashford and Case (Proteins 55, 383, 2004).
///
/// An atom's Born sum adds up its descreening by all others: the integral of 1 / (4 pi r^4) over
/// the other's scaled sphere, of radius S, outside the atom's own offset radius.
#pragma once

#include "lockstep/md/system.hpp"
#include "md/arithmetic.hpp"

namespace lockstep::md {

inline constexpr double kCoulomb = 138.935457644382;
inline constexpr double kCustomCoulomb = 138.935485;
inline constexpr double kRadiusOffset = 0.009;
inline constexpr double kProbeRadius = 0.14;

template <class Real>
struct Descreening {
  Real value;
  Real pull;  ///< Its derivative by r, over r.
};

/// At any distance. `engulfs` adds the term for an atom inside the other's sphere.
template <class Real>
LOCKSTEP_HD Descreening<Real> descreening(Real r, Real own, Real scaled, bool engulfs) {
  if (own >= r + scaled) {
    return {0, 0};
  }
  const Real inverse_r = reciprocal(r);
  const Real l = reciprocal(std::max(own, std::abs(r - scaled)));
  const Real u = reciprocal(r + scaled);
  const Real squares = (l - u) * (l + u) / 8;
  const Real logarithm = std::log(u * std::max(own, std::abs(r - scaled))) * inverse_r / 4;
  const Real ratio = scaled * scaled * inverse_r;
  Real value = (l - u) / 2 + (ratio - r) * squares + logarithm;
  Real slope = -((ratio + r) * squares + logarithm) * inverse_r;
  if (own < scaled - r) {
    value += engulfs ? reciprocal(own) - l : 0;
    slope += engulfs ? 0 : l * l;
  }
  return {value, slope * inverse_r};
}

/// Where the spheres don't overlap, with w = 1 / r^2 and x = S^2 w, there is no logarithm:
///   value = S^3 w^2 sum of a_k x^k,   a_k = (k + 1) / (2k + 3);
///   pull  = S^3 w^3 sum of -(2k + 4) a_k x^k.
/// In single precision this is also the more accurate form, since the other's terms cancel.
template <bool kPull>
constexpr double series_coefficient(int k) {
  return (kPull ? -(2 * k + 4.0) : 1) * (k + 1) / (2 * k + 3);
}

/// The series is used from this many scaled radii on, with enough terms for each precision.
inline constexpr double kSeriesRadii = 3;
template <class Real>
inline constexpr int kSeriesTerms = sizeof(Real) == sizeof(float) ? 7 : 17;
/// From this many of the largest scaled radii on, three terms hold a sum to single precision.
inline constexpr double kFarRadii = 6;

/// The series over its first term.
template <bool kPull, int kFirst = 0, class Real>
LOCKSTEP_HD Real relative_series(Real x) {
  constexpr auto kCoefficient =
      static_cast<Real>(series_coefficient<kPull>(kFirst) / series_coefficient<kPull>(0));
  if constexpr (kFirst + 1 == kSeriesTerms<Real>) {
    return kCoefficient;
  } else {
    return std::fma(relative_series<kPull, kFirst + 1>(x), x, kCoefficient);
  }
}

struct BornRadius {
  double value;
  double slope;  ///< By the Born sum.
};

LOCKSTEP_HD BornRadius born_radius(SolventModel model, double offset_radius, double sum) {
  if (model == SolventModel::hct) {
    const double radius = offset_radius / (1 - offset_radius * sum);
    return {radius, radius * radius};
  }
  // The paper's fits I and II of tanh(alpha psi - beta psi^2 + gamma psi^3).
  constexpr Vec kObc1{0.8, 0, 2.909125};
  constexpr Vec kObc2{1, 0.8, 4.85};
  const auto [alpha, beta, gamma] = model == SolventModel::obc1 ? kObc1 : kObc2;
  const double ratio = offset_radius / (offset_radius + kRadiusOffset);
  const double psi = offset_radius * sum;
  const double t = std::tanh(psi * (alpha + psi * (gamma * psi - beta)));
  const double radius = offset_radius / (1 - ratio * t);
  return {radius,
          radius * radius * ratio * (1 - t * t) * (alpha + psi * (3 * gamma * psi - 2 * beta))};
}

/// The solvent's response to two charges at the effective distance f is
/// -q q (inner - outer exp(-kappa f)) (1 / f - shift).
template <class Real>
struct Screening {
  Real inner;  ///< One over the solute's dielectric constant, if the charges hold Coulomb's.
  Real outer;  ///< The same for the solvent's.
  Real kappa;
  Real shift;
};

struct SelfEnergy {
  double value;
  double slope;  ///< By the Born radius.
};

/// An atom's response to its own charge, and its surface term (Schaefer, Bartels and Karplus,
/// J. Mol. Biol. 284, 835, 1998).
LOCKSTEP_HD SelfEnergy self_energy(const Screening<double>& screening, double surface_tension,
                                   double charge, double radius, double born) {
  const double inverse_born = 1 / born;
  const double outer =
      screening.kappa > 0 ? screening.outer * std::exp(-screening.kappa * born) : screening.outer;
  const double bare = -charge * charge * inverse_born / 2;
  const double polar = bare * (screening.inner - outer);
  const double cube = radius * radius * radius * inverse_born * inverse_born * inverse_born;
  const double reach = radius + kProbeRadius;
  const double surface = 4 * std::numbers::pi * surface_tension * reach * reach * cube * cube;
  return {polar + surface, bare * screening.kappa * outer - (polar + 6 * surface) * inverse_born};
}

}  // namespace lockstep::md
