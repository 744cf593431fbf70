/// The sections that ff19SB and CHARMM-style prmtops add.
#pragma once

#include "lockstep/md/system.hpp"
#include "md/formats/amber/prmtop_sections.hpp"

namespace lockstep::md {

/// Adds the CMAP terms, the harmonic impropers, and the Urey-Bradley terms as bonds.
void add_charmm_terms(const PrmtopSections& sections, System& system);

}  // namespace lockstep::md
