/// The force field's work for each atom and each bonded term. A kernel has `count()` items.
#pragma once

#include "exec/share.hpp"
#include "md/bonded.hpp"
#include "md/faults.hpp"
#include "md/pair_passes.hpp"

namespace lockstep::md {

/// Two independent kernels in one launch. The second begins a new warp.
template <class First, class Second>
struct Both {
  First first;
  Second second;

  [[nodiscard]] LOCKSTEP_HD int count() const { return split() + second.count(); }

  LOCKSTEP_HD void operator()(int i) const {
    if (i >= split()) {
      second(i - split());
    } else if (i < first.count()) {
      first(i);
    }
  }

 private:
  [[nodiscard]] LOCKSTEP_HD int split() const { return exec::round_up(first.count(), kBlockAtoms); }
};

/// Where a kernel's energies go, if they are wanted.
struct Energies {
  reduce::Partials partials;
  bool wanted;

  LOCKSTEP_HD void add(Term term, double energy, int replica) const {
    if (wanted) {
      partials.add(term, Values<double, 1>{energy}, replica);
    }
  }
};

/// A rank's own bonded terms, the slowest kind first.
struct BondedTerms {
  TermList<Twist> torsions;
  TermList<Angle> angles;
  TermList<Exception> exceptions;
  TermList<Bond> bonds;
  TermList<Restraint> restraints;
  Vectors positions;
  reduce::Partials forces;
  Energies energies;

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
  static LOCKSTEP_HD int padded(const TermList<T>& list) {
    return exec::round_up(list.count, kBlockAtoms);
  }

  /// Adds term i if the list has it. Then counts i as the next list does.
  template <class T>
  LOCKSTEP_HD void add(const TermList<T>& list, Term kind, int& i) const {
    constexpr std::size_t kAtoms = std::tuple_size_v<decltype(T::atoms)>;
    if (i >= 0 && i < list.count) {
      const T term = list.terms[i];
      Points<kAtoms> x{};
      LOCKSTEP_UNROLL
      for (std::size_t k = 0; k < kAtoms; ++k) {
        x[k] = positions[term.atoms[k]];
      }
      const Interaction<kAtoms> result = interact(term, x);
      LOCKSTEP_UNROLL
      for (std::size_t k = 0; k < kAtoms; ++k) {
        forces.add(term.atoms[k], result.forces[k]);
      }
      energies.add(kind, result.energy, i);
    }
    i -= padded(list);
  }
};

/// Between the first two passes: from Born sums to radii.
struct BornRadii {
  int atoms;
  SolventModel model;
  const double* offset_radius;
  reduce::Partials sums;
  double* born;
  double* slope;
  double* decay;
  Clock clock;

  [[nodiscard]] LOCKSTEP_HD int count() const { return atoms; }

  LOCKSTEP_HD void operator()(int atom) const {
    const double own = offset_radius[atom];
    const double sum = sums.take<1>(atom)[0];
    const BornRadius radius = born_radius(model, own, sum);
    if (!std::isfinite(sum)) {
      clock.fail(FaultKind::born_sum, atom);
    } else if (radius.value <= 0) {
      clock.fail(FaultKind::born_radius, atom);
    }
    born[atom] = radius.value;
    slope[atom] = radius.slope;
    decay[atom] = std::sqrt(std::numbers::log2e / 4) / radius.value;
  }
};

/// Before the last pass: the energy's derivative by each Born sum.
struct ChainFactors {
  int atoms;
  Screening<double> screening;
  double surface_tension;
  const double* charge;
  const double* offset_radius;
  const double* born;
  const double* slope;
  reduce::Partials by_born;
  double* chain;
  Shard shard;
  Energies energies;
  Clock clock;

  [[nodiscard]] LOCKSTEP_HD int count() const { return atoms; }

  LOCKSTEP_HD void operator()(int atom) const {
    const double born_now = born[atom];
    const double by_sum = slope[atom];
    const double own_charge = charge[atom];
    const double radius = offset_radius[atom] + kRadiusOffset;
    const double pairs = by_born.take<1>(atom)[0];
    const SelfEnergy self = self_energy(screening, surface_tension, own_charge, radius, born_now);
    if (!std::isfinite(pairs)) {
      clock.fail(FaultKind::pair, atom);
    }
    chain[atom] = (pairs / born_now + self.slope) * by_sum;
    if (energies.wanted && shard.owns(atom)) {
      energies.add(kSolvent, self.value, atom);
    }
  }
};

/// The finished forces, which a kernel takes once for each atom.
struct ForceSource {
  reduce::Partials forces;
  Clock clock;

  template <std::size_t N>
  [[nodiscard]] LOCKSTEP_HD Points<N> take(const std::array<int, N>& atoms) const {
    const Points<N> taken = forces.take<3>(atoms);
    LOCKSTEP_UNROLL
    for (std::size_t a = 0; a < N; ++a) {
      if (!std::isfinite(taken[a][0])) {
        clock.fail(std::isnan(taken[a][0]) ? FaultKind::not_a_number : FaultKind::overflow,
                   atoms[a]);
      }
    }
    return taken;
  }
};

struct StoreForces {
  int atoms;
  ForceSource source;
  Vectors forces;

  [[nodiscard]] LOCKSTEP_HD int count() const { return atoms; }
  LOCKSTEP_HD void operator()(int atom) const {
    forces.set(atom, source.take(std::array{atom})[0]);
  }
};

}  // namespace lockstep::md
