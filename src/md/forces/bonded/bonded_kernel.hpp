/// The kernel of the bonded terms, the exceptions and the restraints.
#pragma once

#include <cstddef>
#include <tuple>

#include "exec/share.hpp"
#include "md/forces/bonded/potentials.hpp"
#include "md/forces/energy_terms.hpp"
#include "md/kernels/items.hpp"

namespace lockstep::md {

/// The item kernel that evaluates a rank's share of the bonded terms, one term for each item. The
/// slowest kind of term comes first, and each kind begins a new warp.
struct BondedKernel {
  DeviceList<TorsionTerm> torsions;
  DeviceList<Angle> angles;
  DeviceList<Exception> exceptions;
  DeviceList<Bond> bonds;
  DeviceList<Restraint> restraints;
  Vec3Array positions;
  reduce::Partials forces;
  EnergySink energies;

  [[nodiscard]] LOCKSTEP_HD int count() const {
    return padded(torsions) + padded(angles) + padded(exceptions) + padded(bonds) +
           restraints.count;
  }

  LOCKSTEP_HD void operator()(int i) const {
    add(torsions, kTorsions, i);
    add(angles, kAngles, i);
    add(exceptions, kNonbonded, i);
    add(bonds, kBonds, i);
    add(restraints, kRestraints, i);
  }

 private:
  template <class T>
  static LOCKSTEP_HD int padded(const DeviceList<T>& list) {
    return exec::round_up(list.count, exec::kWarp);
  }

  /// Adds term i if the list has such a term. Then shifts i to count from the start of the next
  /// list.
  template <class T>
  LOCKSTEP_HD void add(const DeviceList<T>& list, EnergyTerm kind, int& i) const {
    constexpr std::size_t kAtoms = std::tuple_size_v<decltype(T::atoms)>;
    if (i >= 0 && i < list.count) {
      const T term = list.items[i];
      Vec3Tuple<kAtoms> x{};
      LOCKSTEP_UNROLL
      for (std::size_t k = 0; k < kAtoms; ++k) {
        x[k] = positions[term.atoms[k]];
      }
      const EnergyAndForces<kAtoms> result = evaluate_term(term, x);
      LOCKSTEP_UNROLL
      for (std::size_t k = 0; k < kAtoms; ++k) {
        forces.add(term.atoms[k], result.forces[k]);
      }
      energies.add(kind, result.energy, i);
    }
    i -= padded(list);
  }
};

}  // namespace lockstep::md
