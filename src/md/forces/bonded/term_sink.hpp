/// What the kernels of listed terms share: reading a term's atoms, and adding its result.
#pragma once

#include <array>
#include <cstddef>

#include "exec/share.hpp"
#include "md/forces/bonded/potentials.hpp"
#include "md/forces/energy_terms.hpp"
#include "md/kernels/items.hpp"

namespace lockstep::md {

/// A kernel takes its lists one after another, and each list begins a new warp.
template <class T>
LOCKSTEP_HD int padded(const DeviceList<T>& list) {
  return exec::round_up(list.count, exec::kWarp);
}

struct TermSink {
  Vec3Array positions;
  reduce::Partials forces;
  EnergySink energies;

  template <std::size_t N>
  [[nodiscard]] LOCKSTEP_HD Vec3Tuple<N> gather(const std::array<int, N>& atoms) const {
    Vec3Tuple<N> x{};
    LOCKSTEP_UNROLL
    for (std::size_t k = 0; k < N; ++k) {
      x[k] = positions[atoms[k]];
    }
    return x;
  }

  /// `replica` is any number that differs between neighbouring threads.
  template <std::size_t N>
  LOCKSTEP_HD void add(const std::array<int, N>& atoms, const EnergyAndForces<N>& result,
                       EnergyTerm term, int replica) const {
    LOCKSTEP_UNROLL
    for (std::size_t k = 0; k < N; ++k) {
      forces.add(atoms[k], result.forces[k]);
    }
    energies.add(term, result.energy, replica);
  }

  /// Adds `evaluate_term` of term i, if the list has such a term. Then shifts i to count from the
  /// start of the next list.
  template <class T, class... Context>
  LOCKSTEP_HD void add_listed(const DeviceList<T>& list, EnergyTerm kind, int& i,
                              const Context&... context) const {
    if (i >= 0 && i < list.count) {
      const T term = list.items[i];
      add(term.atoms, evaluate_term(term, gather(term.atoms), context...), kind, i);
    }
    i -= padded(list);
  }
};

}  // namespace lockstep::md
