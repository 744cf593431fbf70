/// Finds the velocity of the centre of mass (COM), which a step then subtracts from every atom's
/// velocity.
#pragma once

#include <algorithm>
#include <cstdint>

#include "exec/share.hpp"
#include "lockstep/reduce/accumulator.hpp"
#include "md/forces/faults.hpp"
#include "md/kernels/vec3.hpp"

namespace lockstep::md {

/// The item kernel that adds up the velocity of the centre of mass. Each item sums a fixed set of
/// atoms, so the rounding is always the same.
struct SumComVelocity {
  static constexpr int kAtomsPerRound = 8;
  /// All items add to one sum, so a large system takes more rounds, and no more items.
  static constexpr int kMaxItems = 4096;

  int atoms;
  const double* mass_fractions;
  Vec3Array velocities;
  reduce::Partials sum;

  [[nodiscard]] LOCKSTEP_HD int count() const {
    return std::min(exec::ceil_div(atoms, kAtomsPerRound), int{kMaxItems});
  }

  LOCKSTEP_HD void operator()(int i) const {
    Vec3 part{};
    for (int first = i; first < atoms; first += kAtomsPerRound * kMaxItems) {
      LOCKSTEP_UNROLL
      for (int k = 0; k < kAtomsPerRound; ++k) {
        const int atom = first + k * count();
        const int source = std::min(atom, atoms - 1);
        part = add_scaled(part, atom < atoms ? mass_fractions[source] : 0, velocities[source]);
      }
    }
    sum.add(0, part);
  }
};

/// The item kernel that takes the sum of `SumComVelocity`, and stores the velocity that this step
/// subtracts from every atom.
struct TakeComVelocity {
  std::uint64_t every;  ///< The steps between removals, or 0 for no removal.
  reduce::Partials sum;
  Vec3Array com_velocity;
  StepClock clock;

  [[nodiscard]] LOCKSTEP_HD int count() const { return every > 0 ? 1 : 0; }

  LOCKSTEP_HD void operator()(int /*i*/) const {
    const bool is_due = every == 1 || clock.step() % every == 0;
    const Vec3 velocity = sum.take<3>(0);
    com_velocity.set(0, is_due ? velocity : Vec3{});
  }
};

}  // namespace lockstep::md
