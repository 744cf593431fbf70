/// The custom forces whose expressions are known. Any other expression is refused, and quoted.
#pragma once

#include "md/xml.hpp"

namespace lockstep::md {

/// HCT, OBC1 and OBC2 as OpenMM writes them. The cut-off is left to the caller.
void read_custom_born(const Element& force, System& system);

/// Harmonic positional restraints.
void read_custom_external(const Element& force, System& system);

}  // namespace lockstep::md
