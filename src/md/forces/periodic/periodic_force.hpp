/// The nonbonded force of a periodic system.
#pragma once

#include <memory>

#include "md/forces/force.hpp"

namespace lockstep::md {

/// Returns the force of the direct sum, the mesh, the exceptions and the periodic restraints.
std::unique_ptr<Force> make_periodic_force(const ForceSetup& setup);

}  // namespace lockstep::md
