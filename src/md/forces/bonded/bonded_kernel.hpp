/// The kernel of the bonded terms, the exceptions and the restraints.
#pragma once

#include "md/forces/bonded/term_sink.hpp"

namespace lockstep::md {

/// The item kernel that evaluates a rank's share of the bonded terms, one term for each item. The
/// slowest kind of term comes first, and each kind begins a new warp.
struct BondedKernel {
  DeviceList<TorsionTerm> torsions;
  DeviceList<Angle> angles;
  DeviceList<Exception> exceptions;
  DeviceList<Bond> bonds;
  DeviceList<Restraint> restraints;
  TermSink sink;

  [[nodiscard]] LOCKSTEP_HD int count() const {
    return padded(torsions) + padded(angles) + padded(exceptions) + padded(bonds) +
           restraints.count;
  }

  LOCKSTEP_HD void operator()(int i) const {
    sink.add_listed(torsions, kTorsions, i);
    sink.add_listed(angles, kAngles, i);
    sink.add_listed(exceptions, kNonbonded, i);
    sink.add_listed(bonds, kBonds, i);
    sink.add_listed(restraints, kRestraints, i);
  }
};

}  // namespace lockstep::md
