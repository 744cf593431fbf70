/// The molecules in a prmtop: their atoms' names, and any explicit solvent around the solute.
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

/// Refuses a periodic system. No solvent model is the obvious default for explicit water, or for a
/// box whose solvent has been stripped, so those files are refused too unless a model is `chosen`.
/// Constraints must not yet have replaced any of the system's bonds.
void check_surroundings(const PrmtopSections& sections, const System& system, bool has_box,
                        std::optional<SolventModel> chosen, const io::Log& log);

}  // namespace lockstep::md
