/// A molecular system of any size that needs no file.
#pragma once

#include "lockstep/md/files.hpp"

namespace lockstep::tools {

/// Returns a cube of rigid water, which has a protein's density of atoms. A `cutoff` of 0 means no
/// cut-off.
md::Molecule water_cube(int atoms, double cutoff);

}  // namespace lockstep::tools
