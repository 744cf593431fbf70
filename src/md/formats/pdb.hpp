/// The reader of coordinates and atom names in PDB files.
#pragma once

#include "lockstep/io/observer.hpp"
#include "md/formats/contents.hpp"
#include "md/formats/input_text.hpp"

namespace lockstep::md {

/// Tells whether the text has an ATOM or HETATM record, and is no inpcrd.
bool looks_like_pdb(const InputText& file);

/// Reads the first model, with the first alternate location of each residue.
CoordinateFile read_pdb(const InputText& file, const io::Log& log);

}  // namespace lockstep::md
