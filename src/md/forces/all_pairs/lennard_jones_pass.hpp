/// The pass over all pairs for Lennard-Jones terms that come from a table or have a switch, which
/// the nonbonded pass leaves out.
#pragma once

#include <cstdint>

#include "md/forces/all_pairs/tiles.hpp"
#include "md/forces/energy_terms.hpp"
#include "md/forces/lennard_jones.hpp"

namespace lockstep::md {

/// `TiledPass` describes the members.
template <class RealType>
struct LennardJonesPass {
  using Real = RealType;
  enum Field : std::uint8_t { kHalfSigma = 3, kSqrtEpsilon, kType };
  enum Sum : std::uint8_t { kMixedEnergy = 3, kTableEnergy };
  using AtomData = Values<Real, 6>;
  using Sums = Values<Real, 5>;

  static constexpr bool kHasFarTiles = false;
  static constexpr bool kHasExceptions = true;
  static constexpr bool kHasCutoff = true;

  Vec3Array positions;
  const double* half_sigma;
  const double* sqrt_epsilon;
  const double* types;
  const TableEntry<double>* table;
  int table_size;
  TileThresholds<Real> thresholds;
  Real cutoff_squared;
  Switch<Real> switching;
  reduce::Partials forces;
  EnergySink energies;

  [[nodiscard]] LOCKSTEP_HD AtomData load(int atom, const Vec3& origin) const {
    const Vec3 x = positions[atom] - origin;
    return {static_cast<Real>(x[0]),
            static_cast<Real>(x[1]),
            static_cast<Real>(x[2]),
            static_cast<Real>(half_sigma[atom]),
            static_cast<Real>(sqrt_epsilon[atom]),
            static_cast<Real>(types[atom])};
  }

  template <bool kFar>
  LOCKSTEP_HD bool add(const AtomData& a, const AtomData& b, PairFlags pair, Sums& on_a,
                       Sums& on_b) const {
    const Values<Real, 3> d = separation(a, b);
    const Real r2 = dot(d, d);
    const Real inverse_r = (pair.present & !pair.excepted & (r2 < cutoff_squared)) ? rsqrt(r2) : 0;
    const TableEntry<double>& wide =
        table[static_cast<int>(a[kType]) * table_size + static_cast<int>(b[kType])];
    const TableEntry<Real> entry{static_cast<Real>(wide.minus_12_repulsion),
                                 static_cast<Real>(wide.six_attraction)};
    const PairEnergy<Real> tabulated = switching.apply(entry.at(inverse_r), r2 * inverse_r);
    const PairEnergy<Real> mixed = switching.apply(
        lennard_jones(a[kHalfSigma] + b[kHalfSigma], a[kSqrtEpsilon] * b[kSqrtEpsilon], inverse_r),
        r2 * inverse_r);
    on_a[kMixedEnergy] += mixed.value;
    on_a[kTableEnergy] += tabulated.value;
    add_pair_force((mixed.virial + tabulated.virial) * (inverse_r * inverse_r), d, on_a, on_b);
    return false;
  }

  LOCKSTEP_HD void add_close(int /*a*/, int /*b*/) const {}

  LOCKSTEP_HD void commit(int atom, const Sums& sums) const {
    forces.add(atom, Values<Real, 3>{sums[0], sums[1], sums[2]});
    // Only a tile's row atoms collect energy.
    if (sums[kMixedEnergy] != 0 || sums[kTableEnergy] != 0) {
      energies.add(kNonbonded, sums[kMixedEnergy], atom);
      energies.add(kCustomNonbonded, sums[kTableEnergy], atom);
    }
  }
};

}  // namespace lockstep::md
