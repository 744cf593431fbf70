/// Completes the system of a prmtop with the choices that the file leaves open.
#pragma once

#include <cstddef>

#include "lockstep/md/files.hpp"
#include "md/formats/amber/prmtop_sections.hpp"
#include "md/formats/contents.hpp"

namespace lockstep::md {

/// Sets the pair sums, the implicit solvent, the hydrogen masses and the constraints. The first
/// `bonds_to_hydrogen` bonds of the system are those that involve a hydrogen.
void apply_amber_options(const PrmtopSections& sections, const AmberOptions& options,
                         std::size_t bonds_to_hydrogen, SystemFile& file);

}  // namespace lockstep::md
