/// The terms into which the energy is split, and the accumulator that collects them.
#pragma once

#include <cstdint>
#include <span>

#include "lockstep/md/dynamics.hpp"
#include "lockstep/reduce/accumulator.hpp"
#include "md/kernels/vec3.hpp"

namespace lockstep::md {

/// The items of the accumulator of energies. The terms before `kKinetic` make up the potential.
enum EnergyTerm : std::uint8_t {
  kBonds,
  kAngles,
  kTorsions,
  kNonbonded,
  kSolvent,
  kRestraints,
  kCmap,
  kCustomBonds,
  kCustomAngles,
  kCustomTorsions,
  kCustomNonbonded,
  kKinetic,
  kConstraintPenalty,  ///< The minimiser's penalty, which `minimize/projection.hpp` describes.
  kEnergyTerms
};

/// Picks the potential energy out of the sums of all terms.
inline Energy potential_of(std::span<const double> terms) {
  return {.bonds = terms[kBonds],
          .angles = terms[kAngles],
          .torsions = terms[kTorsions],
          .nonbonded = terms[kNonbonded],
          .solvent = terms[kSolvent],
          .restraints = terms[kRestraints],
          .cmap = terms[kCmap],
          .custom_bonds = terms[kCustomBonds],
          .custom_angles = terms[kCustomAngles],
          .custom_torsions = terms[kCustomTorsions],
          .custom_nonbonded = terms[kCustomNonbonded]};
}

/// The accumulator to which kernels add their energies, if energies are wanted. `replica` may be
/// any number that differs between neighbouring threads, such as an atom's index.
struct EnergySink {
  reduce::Partials partials;
  bool wanted;

  LOCKSTEP_HD void add(EnergyTerm term, double energy, int replica) const {
    if (wanted) {
      partials.add(term, Values<double, 1>{energy}, replica);
    }
  }
};

}  // namespace lockstep::md
