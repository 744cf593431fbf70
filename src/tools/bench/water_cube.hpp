/// A molecular system of any size that needs no file.
#pragma once

#include "lockstep/md/files.hpp"

namespace lockstep::tools {

/// A cube of rigid water, which has a protein's density of atoms. A cut-off of 0 is none.
md::Molecule water_cube(int atoms, double cutoff);

}  // namespace lockstep::tools
