/// The custom forces whose expressions are known. Any other expression is refused, and quoted.
/// The system must hold the values of their global parameters already.
#pragma once

#include "md/xml.hpp"

namespace lockstep::md {

/// HCT, OBC1 and OBC2 as OpenMM writes them. The cut-off is left to the caller.
void read_custom_born(const Element& force, System& system);

/// Whether the force's expression measures a distance to the nearest periodic image.
bool is_periodic_restraint(const Element& force);

/// Harmonic positional restraints. A periodic distance is read as the plain one.
void read_custom_external(const Element& force, System& system);

}  // namespace lockstep::md
