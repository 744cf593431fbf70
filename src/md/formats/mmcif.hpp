/// The reader of coordinates and atom names in PDBx/mmCIF files.
#pragma once

#include "lockstep/io/observer.hpp"
#include "md/formats/contents.hpp"
#include "md/formats/input_text.hpp"

namespace lockstep::md {

/// Reads the first model, with the first alternate location of each residue.
CoordinateFile read_mmcif(const InputText& file, const io::Log& log);

}  // namespace lockstep::md
