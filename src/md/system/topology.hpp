/// Facts that follow from how a system's atoms are connected.
#pragma once

#include <cstdint>

#include "lockstep/md/system.hpp"

namespace lockstep::md {

/// Tells whether an atom is fixed in place, which a mass of zero stands for.
inline bool is_fixed(const System& system, int atom) { return system.atoms[atom].mass == 0; }

/// Returns the largest number of bonded terms, exceptions and restraints that act on one atom.
std::uint64_t max_terms_per_atom(const System& system);

}  // namespace lockstep::md
