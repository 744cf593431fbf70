/// The molecules in a prmtop: their atoms' names, their extra points, and any explicit solvent.
#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "lockstep/io/observer.hpp"
#include "md/formats/amber/prmtop_sections.hpp"
#include "md/formats/contents.hpp"

namespace lockstep::md {

/// Returns the atoms' labels. The list is empty unless the file names every atom and has residues.
std::vector<AtomLabel> labels_of(const PrmtopSections& sections, std::size_t atoms);

/// Marks the atoms of water molecules that have a bond between their hydrogens.
std::vector<bool> rigid_water_of(const System& system);

/// Gives water that lacks a bond between its hydrogens such a bond, in place of its angle, so that
/// it can be made rigid. The new bonds come first in the list, and their count is returned.
std::size_t brace_water(System& system);

/// Turns the extra points of four-site and five-site water into virtual sites, and refuses any
/// other atom without a mass.
void add_extra_points(const PrmtopSections& sections, System& system);

/// Returns the file's box if the system is periodic: if the box holds water or is full of another
/// liquid, and no implicit solvent is `chosen`. No solvent model is the obvious default for water
/// without a box, or for a box whose solvent has been stripped, so those files are refused unless a
/// model is chosen. Constraints must not yet have replaced any of the system's bonds.
Box periodic_box_of(const PrmtopSections& sections, const System& system, bool has_box,
                    std::optional<SolventModel> chosen, const io::Log& log);

}  // namespace lockstep::md
