/// The first and the third pass over all pairs, which evaluate the descreening integrals of the
/// generalised Born model and their derivatives.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "lockstep/reduce/accumulator.hpp"
#include "md/forces/all_pairs/generalized_born.hpp"
#include "md/forces/all_pairs/tiles.hpp"

namespace lockstep::md {

/// The per-atom arrays that the two descreening passes read.
struct DescreeningAtoms {
  const double* offset_radius;
  const double* scaled_radius;
  /// The squared distance within which the atom's sphere needs the exact formula.
  const double* close_squared;
  const double* de_dsum;  ///< The derivative of the energy by the atom's Born sum.
  bool counts_engulfed;
};

/// Without `kForces`, the pass adds up the Born sums. With `kForces`, the pass adds the forces that
/// arise because the Born radii depend on the positions. `TiledPass` describes the members.
template <class RealType, bool kForces, bool kCutoff>
struct DescreeningPass {
  using Real = RealType;
  enum Field : std::uint8_t {
    kSeries0 = 3,
    kSeries1,
    kSeries2,
    kScaledSquared,
    kCloseSquared,
    kDeDsum
  };
  using AtomData = Values<Real, kForces ? 9 : 8>;
  using Sums = Values<Real, kForces ? 3 : 1>;
  static constexpr bool kHasFarTiles = sizeof(Real) == sizeof(float);
  static constexpr bool kHasExceptions = false;
  static constexpr bool kHasCutoff = kCutoff;

  Vec3Array positions;
  DescreeningAtoms atoms;
  TileThresholds<Real> thresholds;
  Real cutoff_squared;
  reduce::Partials results;

  [[nodiscard]] LOCKSTEP_HD AtomData load(int atom, const Vec3& origin) const {
    constexpr auto k0 = static_cast<Real>(series_coefficient<kForces>(0));
    constexpr auto k1 = static_cast<Real>(series_coefficient<kForces>(1));
    constexpr auto k2 = static_cast<Real>(series_coefficient<kForces>(2));
    const Vec3 x = positions[atom] - origin;
    const auto s = static_cast<Real>(atoms.scaled_radius[atom]);
    const Real s2 = s * s;
    const Real s3 = s2 * s;
    AtomData data{static_cast<Real>(x[0]),
                  static_cast<Real>(x[1]),
                  static_cast<Real>(x[2]),
                  k0 * s3,
                  k1 * s3 * s2,
                  k2 * s3 * s2 * s2,
                  s2,
                  static_cast<Real>(atoms.close_squared[atom])};
    if constexpr (kForces) {
      data[kDeDsum] = static_cast<Real>(atoms.de_dsum[atom]);
    }
    return data;
  }

  template <bool kFar>
  LOCKSTEP_HD bool add(const AtomData& a, const AtomData& b, PairFlags pair, Sums& on_a,
                       Sums& on_b) const {
    const Values<Real, 3> d = separation(a, b);
    const Real r2 = dot(d, d);
    const bool is_in_range = pair.present & (!kCutoff | (r2 < cutoff_squared));
    const bool is_close = !kFar & (r2 < std::max(a[kCloseSquared], b[kCloseSquared]));
    const Real w = (is_in_range & !is_close) ? reciprocal(r2) : 0;
    const Real by_a = series<kFar>(a, w);
    const Real by_b = series<kFar>(b, w);
    if constexpr (kForces) {
      add_pair_force(w * w * w * std::fma(a[kDeDsum], by_b, b[kDeDsum] * by_a), d, on_a, on_b);
    } else {
      on_a[0] = std::fma(w * w, by_b, on_a[0]);
      on_b[0] = std::fma(w * w, by_a, on_b[0]);
    }
    return is_in_range & is_close;
  }

  /// Adds a pair that is too close for the series, by the exact integral.
  LOCKSTEP_HD void add_close(int a, int b) const {
    const Vec3 exact = positions[b] - positions[a];
    const Values<Real, 3> d{static_cast<Real>(exact[0]), static_cast<Real>(exact[1]),
                            static_cast<Real>(exact[2])};
    const Real r = std::sqrt(dot(d, d));
    const Descreening<Real> of_a = descreened(r, a, b);
    const Descreening<Real> of_b = descreened(r, b, a);
    Sums on_a{};
    Sums on_b{};
    if constexpr (kForces) {
      add_pair_force(std::fma(static_cast<Real>(atoms.de_dsum[a]), of_a.slope_over_r,
                              static_cast<Real>(atoms.de_dsum[b]) * of_b.slope_over_r),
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
  static LOCKSTEP_HD Real series(const AtomData& atom, Real w) {
    if constexpr (kFar) {
      return std::fma(std::fma(atom[kSeries2], w, atom[kSeries1]), w, atom[kSeries0]);
    } else {
      return atom[kSeries0] * relative_series<kForces>(atom[kScaledSquared] * w);
    }
  }

  [[nodiscard]] LOCKSTEP_HD Descreening<Real> descreened(Real r, int atom, int by) const {
    return descreening(r, static_cast<Real>(atoms.offset_radius[atom]),
                       static_cast<Real>(atoms.scaled_radius[by]), atoms.counts_engulfed);
  }
};

}  // namespace lockstep::md
