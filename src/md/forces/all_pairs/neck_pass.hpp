/// The neck correction of GBn and GBn2 (Mongan and others, J. Chem. Theory Comput. 3, 156, 2007),
/// which adds to an atom's Born sum the space between it and each neighbour that water can't enter.
#pragma once

#include <cmath>
#include <cstdint>

#include "lockstep/reduce/accumulator.hpp"
#include "md/forces/all_pairs/generalized_born.hpp"
#include "md/forces/all_pairs/tiles.hpp"

namespace lockstep::md {

/// Two atoms have a neck until their spheres are this far apart, in nm.
inline constexpr double kMaxNeckGap = 0.68;

/// The distance at which a neck's integral peaks, and the peak, times the model's scale.
struct NeckShape {
  double distance;
  double peak;
};

/// The arrays that the two neck passes read.
struct NeckAtoms {
  const double* offset_radius;
  double radius_offset;
  const NeckAtom* atoms;
  const NeckShape* shapes;
  int kinds;
  const double* de_dsum;
};

/// Without `kForces`, the pass adds to the Born sums. With `kForces`, it adds the forces that
/// follow. `TiledPass` describes the members.
template <class RealType, bool kForces>
struct NeckPass {
  using Real = RealType;
  enum Field : std::uint8_t { kReach = 3, kKind, kDeDsum };
  using AtomData = Values<Real, 6>;
  using Sums = Values<Real, kForces ? 3 : 1>;

  static constexpr bool kHasFarTiles = false;
  static constexpr bool kHasExceptions =
      true;  // The pass has no close pairs, and ignores the masks.
  static constexpr bool kHasCutoff = true;

  Vec3Array positions;
  NeckAtoms atoms;
  TileThresholds<Real> thresholds;
  Real cutoff_squared;
  reduce::Partials results;

  [[nodiscard]] LOCKSTEP_HD AtomData load(int atom, const Vec3& origin) const {
    const Vec3 x = positions[atom] - origin;
    return {static_cast<Real>(x[0]),
            static_cast<Real>(x[1]),
            static_cast<Real>(x[2]),
            static_cast<Real>(atoms.offset_radius[atom] + atoms.radius_offset + kMaxNeckGap / 2),
            static_cast<Real>(atoms.atoms[atom].kind),
            static_cast<Real>(kForces ? atoms.de_dsum[atom] : 0)};
  }

  template <bool kFar>
  LOCKSTEP_HD bool add(const AtomData& a, const AtomData& b, PairFlags pair, Sums& on_a,
                       Sums& on_b) const {
    const Values<Real, 3> d = separation(a, b);
    const Real r2 = dot(d, d);
    const Real inverse_r = rsqrt(r2);
    const Real r = r2 * inverse_r;
    const bool is_in_range = pair.present & (r2 < cutoff_squared) & (r <= a[kReach] + b[kReach]);
    const Descreening<Real> of_a = neck(r, inverse_r, a, b);
    const Descreening<Real> of_b = neck(r, inverse_r, b, a);
    if constexpr (kForces) {
      const Real slope = std::fma(a[kDeDsum], of_a.slope_over_r, b[kDeDsum] * of_b.slope_over_r);
      add_pair_force(is_in_range ? slope : 0, d, on_a, on_b);
    } else {
      on_a[0] += is_in_range ? of_a.value : 0;
      on_b[0] += is_in_range ? of_b.value : 0;
    }
    return false;
  }

  LOCKSTEP_HD void add_close(int /*a*/, int /*b*/) const {}

  LOCKSTEP_HD void commit(int atom, const Sums& sums) const { results.add(atom, sums); }

 private:
  /// The integral is peak / (1 + u^2 + 0.3 u^6), where u is the distance from the peak in
  /// angstroms.
  [[nodiscard]] LOCKSTEP_HD Descreening<Real> neck(Real r, Real inverse_r, const AtomData& atom,
                                                   const AtomData& by) const {
    const NeckShape& shape =
        atoms.shapes[static_cast<int>(atom[kKind]) + atoms.kinds * static_cast<int>(by[kKind])];
    const Real u = 10 * (r - static_cast<Real>(shape.distance));
    const Real u4 = (u * u) * (u * u);
    const Real inverse = reciprocal(std::fma(std::fma(Real{3} / 10, u4, Real{1}), u * u, Real{1}));
    const Real value = static_cast<Real>(shape.peak) * inverse;
    return {value, -value * inverse * u * std::fma(Real{18}, u4, Real{20}) * inverse_r};
  }
};

}  // namespace lockstep::md
