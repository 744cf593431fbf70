/// Finds the atom that causes another's enormous force.
#pragma once

#include <span>

#include "lockstep/md/system.hpp"

namespace lockstep::md {

/// Throws an `InputError` that names both atoms, if `atom` overlaps one that it isn't excluded
/// from.
void refuse_overlap(const System& system, const Box& box, std::span<const double> positions,
                    int atom);

}  // namespace lockstep::md
