/// The parameters of GBn and GBn2 that a prmtop doesn't hold.
#pragma once

#include <vector>

#include "md/formats/amber/prmtop_sections.hpp"
#include "md/formats/contents.hpp"

namespace lockstep::md {

/// Gives the solvent's atoms their model's scale factors and necks, by their elements and radii.
void add_neck_parameters(const PrmtopSections& sections, const std::vector<AtomLabel>& labels,
                         System& system);

}  // namespace lockstep::md
