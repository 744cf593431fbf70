/// The second pass over all pairs: Coulomb, Lennard-Jones, and generalised Born at fixed radii.
#pragma once

#include <cmath>
#include <cstdint>
#include <numbers>

#include "lockstep/reduce/accumulator.hpp"
#include "md/forces/all_pairs/generalized_born.hpp"
#include "md/forces/all_pairs/tiles.hpp"
#include "md/forces/energy_terms.hpp"

namespace lockstep::md {

/// The per-atom arrays that the nonbonded pass reads. The values are scaled so that a pair's
/// parameters are plain sums or products.
struct NonbondedAtoms {
  const double* charge;  ///< The charge, times the square root of Coulomb's constant.
  const double* half_sigma;
  const double* sqrt_epsilon;  ///< The square root of four times epsilon.
  const double* solvent_charge;
  const double* born;
  const double* decay;  ///< The square root of log2(e) / 4, over the Born radius.
};

/// The constants that all pairs share.
template <class Real>
struct NonbondedConstants {
  Real cutoff_squared;  ///< A cut-off is infinite if there is none.
  /// The reaction field makes Coulomb's law 1 / r + k_rf r^2 - c_rf within the cut-off.
  Real k_rf;
  Real c_rf;
  Real solvent_cutoff_squared;
  Screening<Real> screening;
};

/// The variants of the nonbonded pass, so that a system pays only for the terms that it has. Each
/// variant from `cutoff` on adds one feature to the variant before.
enum class PairFormula : std::uint8_t {
  vacuum,   ///< There is no solvent, and the cut-off may be infinite.
  solvent,  ///< There is a solvent, and no cut-off.
  cutoff,
  salt,
  energy
};

/// Adds the forces of all pairs at fixed Born radii, and the derivatives of the energy by those
/// radii. `TiledPass` describes the members.
template <class RealType, PairFormula kFormula>
struct NonbondedPass {
  static constexpr bool kHasCutoff = kFormula != PairFormula::solvent;
  static constexpr bool kHasSolvent = kFormula != PairFormula::vacuum;
  static constexpr bool kHasSalt = kFormula >= PairFormula::salt;
  static constexpr bool kHasEnergy = kFormula == PairFormula::energy;
  using Real = RealType;
  enum Field : std::uint8_t {
    kCharge = 3,
    kHalfSigma,
    kSqrtEpsilon,
    kSolventCharge,
    kBorn,
    kDecay
  };
  enum Sum : std::uint8_t { kDeDborn = 3, kPairEnergy, kSolventEnergy };
  using AtomData = Values<Real, kHasSolvent ? 9 : 6>;
  using Sums = Values<Real, kHasEnergy ? 6 : 3 + int{kHasSolvent}>;
  static constexpr bool kHasFarTiles = sizeof(Real) == sizeof(float);
  static constexpr bool kHasExceptions = true;

  Vec3Array positions;
  NonbondedAtoms atoms;
  TileThresholds<Real> thresholds;
  NonbondedConstants<Real> constants;
  reduce::Partials forces;
  reduce::Partials de_dborn;  ///< The derivative of the energy by a Born radius, times that radius.
  reduce::Partials energies;

  [[nodiscard]] LOCKSTEP_HD AtomData load(int atom, const Vec3& origin) const {
    const Vec3 x = positions[atom] - origin;
    AtomData data{static_cast<Real>(x[0]),
                  static_cast<Real>(x[1]),
                  static_cast<Real>(x[2]),
                  static_cast<Real>(atoms.charge[atom]),
                  static_cast<Real>(atoms.half_sigma[atom]),
                  static_cast<Real>(atoms.sqrt_epsilon[atom])};
    if constexpr (kHasSolvent) {
      data[kSolventCharge] = static_cast<Real>(atoms.solvent_charge[atom]);
      data[kBorn] = static_cast<Real>(atoms.born[atom]);
      data[kDecay] = static_cast<Real>(atoms.decay[atom]);
    }
    return data;
  }

  template <bool kFar>
  LOCKSTEP_HD bool add(const AtomData& a, const AtomData& b, PairFlags pair, Sums& on_a,
                       Sums& on_b) const {
    const Values<Real, 3> d = separation(a, b);
    const Real r2 = dot(d, d);
    const Real slope_over_r = coulomb_lj_slope(a, b, r2, pair.present & !pair.excepted, on_a);
    if constexpr (kHasSolvent) {
      add_pair_force(add_born_slope(slope_over_r, a, b, r2, pair.present, on_a, on_b), d, on_a,
                     on_b);
    } else {
      add_pair_force(slope_over_r, d, on_a, on_b);
    }
    return false;
  }

  LOCKSTEP_HD void add_close(int /*a*/, int /*b*/) const {}

  LOCKSTEP_HD void commit(int atom, const Sums& sums) const {
    forces.add(atom, Values<Real, 3>{sums[0], sums[1], sums[2]});
    if constexpr (kHasSolvent) {
      de_dborn.add(atom, Values<Real, 1>{sums[kDeDborn] * screening_factor() / 2});
    }
    if constexpr (kHasEnergy) {
      // Only a tile's row atoms collect energy.
      if (sums[kPairEnergy] != 0 || sums[kSolventEnergy] != 0) {
        energies.add(kNonbonded, Values<Real, 1>{sums[kPairEnergy]}, atom);
        energies.add(kSolvent, Values<Real, 1>{sums[kSolventEnergy]}, atom);
      }
    }
  }

 private:
  /// Without salt, the screening is one factor for all pairs.
  [[nodiscard]] LOCKSTEP_HD Real screening_factor() const {
    return kHasSalt ? 1 : constants.screening.solute_factor - constants.screening.solvent_factor;
  }

  /// Returns dE/dr over r for the Coulomb and Lennard-Jones terms.
  LOCKSTEP_HD Real coulomb_lj_slope(const AtomData& a, const AtomData& b, Real r2, bool present,
                                    Sums& on_a) const {
    const bool is_in_range = present & (!kHasCutoff | (r2 < constants.cutoff_squared));
    const Real inverse_r = is_in_range ? rsqrt(r2) : 0;
    const Real ratio = (a[kHalfSigma] + b[kHalfSigma]) * inverse_r;
    const Real ratio2 = ratio * ratio;
    const Real ratio6 = ratio2 * ratio2 * ratio2;
    const Real attraction = a[kSqrtEpsilon] * b[kSqrtEpsilon] * ratio6;
    const Real charges = a[kCharge] * b[kCharge];
    const Real virial =
        std::fma(attraction, std::fma(ratio6, Real{-12}, Real{6}), -(charges * inverse_r));
    const Real slope_over_r = virial * (inverse_r * inverse_r);
    if constexpr (kHasEnergy) {
      const Real coulomb =
          is_in_range ? inverse_r + std::fma(constants.k_rf, r2, -constants.c_rf) : 0;
      on_a[kPairEnergy] += std::fma(charges, coulomb, attraction * (ratio6 - 1));
    }
    return kHasCutoff && is_in_range ? std::fma(charges, 2 * constants.k_rf, slope_over_r)
                                     : slope_over_r;
  }

  /// Adds the generalised Born term to dE/dr over r. The effective distance is Still's:
  /// f^2 = r^2 + B_a B_b exp(-r^2 / (4 B_a B_b)).
  LOCKSTEP_HD Real add_born_slope(Real slope_over_r, const AtomData& a, const AtomData& b, Real r2,
                                  bool present, Sums& on_a, Sums& on_b) const {
    const bool is_in_range = present & (!kHasCutoff | (r2 < constants.solvent_cutoff_squared));
    const Real charges = is_in_range ? a[kSolventCharge] * b[kSolventCharge] : 0;
    const Real gaussian = exp2_neg(r2 * (a[kDecay] * b[kDecay]));
    const Real radii = a[kBorn] * b[kBorn];
    const Real f2 = std::fma(radii, gaussian, r2);
    const Real inverse_f = rsqrt(f2);
    Real de_df = inverse_f * inverse_f;  // The lines below turn this into dE/df over f.
    if constexpr (kHasSalt) {
      const Screening<Real>& screening = constants.screening;
      const Real solvent_factor =
          screening.solvent_factor *
          exp2_neg(screening.kappa * std::numbers::log2e_v<Real> * f2 * inverse_f);
      de_df = std::fma(screening.solute_factor - solvent_factor, de_df,
                       -screening.kappa * solvent_factor * (inverse_f - screening.shift));
      if constexpr (kHasEnergy) {
        on_a[kSolventEnergy] -=
            charges * (screening.solute_factor - solvent_factor) * (inverse_f - screening.shift);
      }
    }
    de_df *= charges * inverse_f;
    const Real f2_by_radii = gaussian * std::fma(r2, Real{0.25}, radii);
    on_a[kDeDborn] = std::fma(de_df, f2_by_radii, on_a[kDeDborn]);
    on_b[kDeDborn] = std::fma(de_df, f2_by_radii, on_b[kDeDborn]);
    return std::fma(de_df, std::fma(gaussian, -screening_factor() / 4, screening_factor()),
                    slope_over_r);
  }
};

}  // namespace lockstep::md
