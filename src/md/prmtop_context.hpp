/// What a prmtop says besides its force field: the atoms' names, and what surrounds the solute.
#pragma once

#include <optional>
#include <vector>

#include "md/prmtop_sections.hpp"

namespace lockstep::md {

/// None unless the file names each of its atoms, and their residues.
std::vector<AtomLabel> labels_of(const Sections& sections, std::size_t atoms);

/// Which atoms are in water with a bond between its hydrogens.
std::vector<bool> rigid_water_of(const System& system);

/// Refuses a periodic system. With explicit water, or with a box that its solvent has been stripped
/// from, no solvent model is the obvious one, so it refuses those unless one is `chosen`. The
/// system must have all of its bonds still.
void check_surroundings(const Sections& sections, const System& system, bool has_box,
                        std::optional<SolventModel> chosen, const io::Log& log);

}  // namespace lockstep::md
