/// The custom forces that have the form of a built-in one.
#pragma once

#include "md/formats/contents.hpp"

namespace lockstep::md {

/// Adds a force's terms as restraints, impropers or Lennard-Jones pairs, if its expression is
/// theirs. Returns false otherwise. The expression must have no mistake.
bool add_stock_terms(const CustomForce& force, SystemFile& file);

/// Turns a custom nonbonded force of two Lennard-Jones tables into the system's own table, if its
/// cut-off and its exclusions are the system's. All forces must have been read.
void adopt_lennard_jones_table(System& system);

}  // namespace lockstep::md
