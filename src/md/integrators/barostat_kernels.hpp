/// The kernels that scale the molecules' centres with the box, and keep each molecule's shape.
#pragma once

#include "lockstep/reduce/accumulator.hpp"
#include "md/kernels/vec3.hpp"

namespace lockstep::md {

/// The item kernel of one of a trial move's three stages.
struct ScaleMolecules {
  enum Stage : std::uint8_t { kSumPositions, kFindShifts, kShiftAtoms };

  Stage stage;
  int atoms;
  int molecules;
  const int* molecule_of;
  const int* sizes;
  double stretch;  ///< The relative change of each length.
  reduce::Partials sums;
  Vec3Array shifts;
  Vec3Array positions;
  Vec3Array trial;

  [[nodiscard]] LOCKSTEP_HD int count() const { return stage == kFindShifts ? molecules : atoms; }

  LOCKSTEP_HD void operator()(int i) const {
    if (stage == kSumPositions) {
      sums.add(molecule_of[i], positions[i]);
    } else if (stage == kFindShifts) {
      shifts.set(i, stretch / sizes[i] * sums.take<3>(i));
    } else {
      trial.set(i, positions[i] + shifts[molecule_of[i]]);
    }
  }
};

}  // namespace lockstep::md
