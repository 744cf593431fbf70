/// The list of a system's forces.
#include <memory>

#include "md/forces/all_pairs/all_pairs_force.hpp"
#include "md/forces/bonded/bonded_force.hpp"
#include "md/forces/bonded/charmm_force.hpp"
#include "md/forces/custom/custom_forces.hpp"
#include "md/forces/force.hpp"
#include "md/forces/periodic/periodic_force.hpp"

namespace lockstep::md {

// The order doesn't change the result, since the sums are exact. The periodic force comes first,
// so that the others run beside its pairs. A force that defers its kernel comes before the force
// whose launches will carry that kernel.
ForceList make_forces(const ForceSetup& setup) {
  const System& system = *setup.system;
  ForceList forces;
  if (system.box.exists()) {
    forces.push_back(make_periodic_force(setup));
  }
  forces.push_back(std::make_unique<BondedForce>(setup));
  forces.push_back(std::make_unique<CharmmForce>(setup));
  for (const CustomForce& custom : system.custom_forces) {
    forces.push_back(make_custom_force(setup, custom));
  }
  if (!system.box.exists()) {
    forces.push_back(std::make_unique<AllPairsForce>(setup));
  }
  return forces;
}

}  // namespace lockstep::md
