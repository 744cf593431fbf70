/// The three passes over all pairs: Born sums; Coulomb, Lennard-Jones and generalised Born at fixed
/// radii; and the forces that come from the radii's change. `Strips` says what a pass provides.
#pragma once

#include "lockstep/reduce/accumulator.hpp"
#include "md/born.hpp"
#include "md/tiles.hpp"

namespace lockstep::md {

/// Items of the accumulator of energies.
enum Term : std::uint8_t {
  kBonds,
  kAngles,
  kTorsions,
  kNonbonded,
  kSolvent,
  kRestraints,
  kKinetic,
  kTethers,
  kTerms
};

/// Adds the forces of a pair whose energy has the derivative `pull` times r.
template <class Real, std::size_t N>
LOCKSTEP_HD void pull_together(Real pull, const Values<Real, 3>& d, Values<Real, N>& on_a,
                               Values<Real, N>& on_b) {
  LOCKSTEP_UNROLL
  for (int c = 0; c < 3; ++c) {
    on_a[c] = std::fma(pull, d[c], on_a[c]);
    on_b[c] = std::fma(-pull, d[c], on_b[c]);
  }
}

/// Each atom's values for the two passes of descreening.
struct Spheres {
  const double* offset_radius;
  const double* scaled_radius;
  const double* close_squared;  ///< Nearer than this, its sphere needs the exact formula.
  const double* chain;          ///< The energy's derivative by its Born sum.
  bool engulfs;
};

/// With `kForces` the third pass, and otherwise the first.
template <class RealType, bool kForces, bool kCutoff>
struct DescreeningPass {
  using Real = RealType;
  enum Word : std::uint8_t {
    kSeries0 = 3,
    kSeries1,
    kSeries2,
    kScaledSquared,
    kCloseSquared,
    kChain
  };
  using Words = Values<Real, kForces ? 9 : 8>;
  using Sums = Values<Real, kForces ? 3 : 1>;
  static constexpr bool kHasFarTiles = sizeof(Real) == sizeof(float);
  static constexpr bool kHasExceptions = false;
  static constexpr bool kHasCutoff = kCutoff;

  Vectors positions;
  Spheres spheres;
  Reach<Real> reach;
  Real cutoff_squared;
  reduce::Partials results;

  [[nodiscard]] LOCKSTEP_HD Words load(int atom, const Vec& origin) const {
    constexpr auto k0 = static_cast<Real>(series_coefficient<kForces>(0));
    constexpr auto k1 = static_cast<Real>(series_coefficient<kForces>(1));
    constexpr auto k2 = static_cast<Real>(series_coefficient<kForces>(2));
    const Vec x = positions[atom] - origin;
    const auto s = static_cast<Real>(spheres.scaled_radius[atom]);
    const Real s2 = s * s;
    const Real s3 = s2 * s;
    Words words{static_cast<Real>(x[0]),
                static_cast<Real>(x[1]),
                static_cast<Real>(x[2]),
                k0 * s3,
                k1 * s3 * s2,
                k2 * s3 * s2 * s2,
                s2,
                static_cast<Real>(spheres.close_squared[atom])};
    if constexpr (kForces) {
      words[kChain] = static_cast<Real>(spheres.chain[atom]);
    }
    return words;
  }

  template <bool kFar>
  LOCKSTEP_HD bool add(const Words& a, const Words& b, Pairing pair, Sums& on_a, Sums& on_b) const {
    const Values<Real, 3> d = separation(a, b);
    const Real r2 = dot(d, d);
    const bool counts = pair.present & (!kCutoff | (r2 < cutoff_squared));
    const bool is_close = !kFar & (r2 < std::max(a[kCloseSquared], b[kCloseSquared]));
    const Real w = (counts & !is_close) ? reciprocal(r2) : 0;
    const Real by_a = series<kFar>(a, w);
    const Real by_b = series<kFar>(b, w);
    if constexpr (kForces) {
      pull_together(w * w * w * std::fma(a[kChain], by_b, b[kChain] * by_a), d, on_a, on_b);
    } else {
      on_a[0] = std::fma(w * w, by_b, on_a[0]);
      on_b[0] = std::fma(w * w, by_a, on_b[0]);
    }
    return counts & is_close;
  }

  LOCKSTEP_HD void add_close(int a, int b) const {
    const Vec exact = positions[b] - positions[a];
    const Values<Real, 3> d{static_cast<Real>(exact[0]), static_cast<Real>(exact[1]),
                            static_cast<Real>(exact[2])};
    const Real r = std::sqrt(dot(d, d));
    const Descreening<Real> of_a = descreened(r, a, b);
    const Descreening<Real> of_b = descreened(r, b, a);
    Sums on_a{};
    Sums on_b{};
    if constexpr (kForces) {
      pull_together(std::fma(static_cast<Real>(spheres.chain[a]), of_a.pull,
                             static_cast<Real>(spheres.chain[b]) * of_b.pull),
                    d, on_a, on_b);
    } else {
      on_a[0] = of_a.value;
      on_b[0] = of_b.value;
    }
    commit(a, on_a);
    commit(b, on_b);
  }

  LOCKSTEP_HD void commit(int atom, const Sums& sums) const { results.add(atom, sums); }

 private:
  template <bool kFar>
  static LOCKSTEP_HD Real series(const Words& atom, Real w) {
    if constexpr (kFar) {
      return std::fma(std::fma(atom[kSeries2], w, atom[kSeries1]), w, atom[kSeries0]);
    } else {
      return atom[kSeries0] * relative_series<kForces>(atom[kScaledSquared] * w);
    }
  }

  [[nodiscard]] LOCKSTEP_HD Descreening<Real> descreened(Real r, int atom, int by) const {
    return descreening(r, static_cast<Real>(spheres.offset_radius[atom]),
                       static_cast<Real>(spheres.scaled_radius[by]), spheres.engulfs);
  }
};

/// Each atom's values for the second pass, scaled so that a pair's are their sums or products.
struct PairAtoms {
  const double* charge;  ///< Times the root of Coulomb's constant.
  const double* half_sigma;
  const double* root_epsilon;  ///< Of four times epsilon.
  const double* solvent_charge;
  const double* born;
  const double* decay;  ///< The root of log2(e) / 4, over the Born radius.
};

template <class Real>
struct PairLaws {
  Real cutoff_squared;  ///< Infinite for none.
  /// Coulomb's law within it is 1 / r + field r^2 - field_shift.
  Real field;
  Real field_shift;
  Real solvent_cutoff_squared;
  Screening<Real> screening;
};

/// How much of the second pass's formula a system needs. Each from `cut` on adds to the one before.
enum class Formula : std::uint8_t {
  vacuum,  ///< With a cut-off, which may be infinite.
  plain,   ///< A solvent, with no cut-off.
  cut,
  salted,
  energy
};

template <class RealType, Formula kFormula>
struct InteractionPass {
  static constexpr bool kHasCutoff = kFormula != Formula::plain;
  static constexpr bool kHasSolvent = kFormula != Formula::vacuum;
  static constexpr bool kHasSalt = kFormula >= Formula::salted;
  static constexpr bool kHasEnergy = kFormula == Formula::energy;
  using Real = RealType;
  enum Word : std::uint8_t { kCharge = 3, kHalfSigma, kRootEpsilon, kSolventCharge, kBorn, kDecay };
  enum Sum : std::uint8_t { kByBorn = 3, kPairEnergy, kSolventEnergy };
  using Words = Values<Real, kHasSolvent ? 9 : 6>;
  using Sums = Values<Real, kHasEnergy ? 6 : 3 + int{kHasSolvent}>;
  static constexpr bool kHasFarTiles = sizeof(Real) == sizeof(float);
  static constexpr bool kHasExceptions = true;

  Vectors positions;
  PairAtoms atoms;
  Reach<Real> reach;
  PairLaws<Real> laws;
  reduce::Partials forces;
  reduce::Partials by_born;  ///< The energy's derivative by a Born radius, times that radius.
  reduce::Partials energies;

  [[nodiscard]] LOCKSTEP_HD Words load(int atom, const Vec& origin) const {
    const Vec x = positions[atom] - origin;
    Words words{static_cast<Real>(x[0]),
                static_cast<Real>(x[1]),
                static_cast<Real>(x[2]),
                static_cast<Real>(atoms.charge[atom]),
                static_cast<Real>(atoms.half_sigma[atom]),
                static_cast<Real>(atoms.root_epsilon[atom])};
    if constexpr (kHasSolvent) {
      words[kSolventCharge] = static_cast<Real>(atoms.solvent_charge[atom]);
      words[kBorn] = static_cast<Real>(atoms.born[atom]);
      words[kDecay] = static_cast<Real>(atoms.decay[atom]);
    }
    return words;
  }

  template <bool kFar>
  LOCKSTEP_HD bool add(const Words& a, const Words& b, Pairing pair, Sums& on_a, Sums& on_b) const {
    const Values<Real, 3> d = separation(a, b);
    const Real r2 = dot(d, d);
    const Real pull = bare_pull(a, b, r2, pair.present & !pair.excepted, on_a);
    if constexpr (kHasSolvent) {
      pull_together(add_solvent_pull(pull, a, b, r2, pair.present, on_a, on_b), d, on_a, on_b);
    } else {
      pull_together(pull, d, on_a, on_b);
    }
    return false;
  }

  LOCKSTEP_HD void add_close(int /*a*/, int /*b*/) const {}

  LOCKSTEP_HD void commit(int atom, const Sums& sums) const {
    forces.add(atom, Values<Real, 3>{sums[0], sums[1], sums[2]});
    if constexpr (kHasSolvent) {
      by_born.add(atom, Values<Real, 1>{sums[kByBorn] * strength() / 2});
    }
    if constexpr (kHasEnergy) {
      if (sums[kPairEnergy] != 0 || sums[kSolventEnergy] != 0) {  // Only rows collect energy.
        energies.add(kNonbonded, Values<Real, 1>{sums[kPairEnergy]}, atom);
        energies.add(kSolvent, Values<Real, 1>{sums[kSolventEnergy]}, atom);
      }
    }
  }

 private:
  /// Without salt, the screening is one factor for all pairs.
  [[nodiscard]] LOCKSTEP_HD Real strength() const {
    return kHasSalt ? 1 : laws.screening.inner - laws.screening.outer;
  }

  /// Coulomb and Lennard-Jones.
  LOCKSTEP_HD Real bare_pull(const Words& a, const Words& b, Real r2, bool present,
                             Sums& on_a) const {
    const bool counts = present & (!kHasCutoff | (r2 < laws.cutoff_squared));
    const Real inverse_r = counts ? rsqrt(r2) : 0;
    const Real ratio = (a[kHalfSigma] + b[kHalfSigma]) * inverse_r;
    const Real ratio2 = ratio * ratio;
    const Real ratio6 = ratio2 * ratio2 * ratio2;
    const Real attraction = a[kRootEpsilon] * b[kRootEpsilon] * ratio6;
    const Real charges = a[kCharge] * b[kCharge];
    const Real virial =
        std::fma(attraction, std::fma(ratio6, Real{-12}, Real{6}), -(charges * inverse_r));
    const Real pull = virial * (inverse_r * inverse_r);
    if constexpr (kHasEnergy) {
      const Real coulomb = counts ? inverse_r + std::fma(laws.field, r2, -laws.field_shift) : 0;
      on_a[kPairEnergy] += std::fma(charges, coulomb, attraction * (ratio6 - 1));
    }
    return kHasCutoff && counts ? std::fma(charges, 2 * laws.field, pull) : pull;
  }

  /// With Still's f^2 = r^2 + B B exp(-r^2 / (4 B B)).
  LOCKSTEP_HD Real add_solvent_pull(Real pull, const Words& a, const Words& b, Real r2,
                                    bool present, Sums& on_a, Sums& on_b) const {
    const bool counts = present & (!kHasCutoff | (r2 < laws.solvent_cutoff_squared));
    const Real charges = counts ? a[kSolventCharge] * b[kSolventCharge] : 0;
    const Real gaussian = exp2_neg(r2 * (a[kDecay] * b[kDecay]));
    const Real radii = a[kBorn] * b[kBorn];
    const Real f2 = std::fma(radii, gaussian, r2);
    const Real inverse_f = rsqrt(f2);
    Real by_f = inverse_f * inverse_f;  // Becomes the derivative by f, over f.
    if constexpr (kHasSalt) {
      const Screening<Real>& law = laws.screening;
      const Real outer =
          law.outer * exp2_neg(law.kappa * std::numbers::log2e_v<Real> * f2 * inverse_f);
      by_f = std::fma(law.inner - outer, by_f, -law.kappa * outer * (inverse_f - law.shift));
      if constexpr (kHasEnergy) {
        on_a[kSolventEnergy] -= charges * (law.inner - outer) * (inverse_f - law.shift);
      }
    }
    by_f *= charges * inverse_f;
    const Real by_radii = gaussian * std::fma(r2, Real{0.25}, radii);
    on_a[kByBorn] = std::fma(by_f, by_radii, on_a[kByBorn]);
    on_b[kByBorn] = std::fma(by_f, by_radii, on_b[kByBorn]);
    return std::fma(by_f, std::fma(gaussian, -strength() / 4, strength()), pull);
  }
};

}  // namespace lockstep::md
