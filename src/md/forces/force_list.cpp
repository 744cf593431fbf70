/// The list of a system's forces.
#include <memory>

#include "md/forces/all_pairs/all_pairs_force.hpp"
#include "md/forces/bonded/bonded_force.hpp"
#include "md/forces/force.hpp"

namespace lockstep::md {

// The order doesn't change the result, since the sums are exact. A force that defers its kernel
// comes before the force whose launches will carry that kernel.
ForceList make_forces(const ForceSetup& setup) {
  ForceList forces;
  forces.push_back(std::make_unique<BondedForce>(setup));
  forces.push_back(std::make_unique<AllPairsForce>(setup));
  return forces;
}

}  // namespace lockstep::md
