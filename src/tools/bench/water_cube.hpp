/// A molecular system of any size that needs no file.
#pragma once

#include "lockstep/md/files.hpp"

namespace lockstep::tools {

/// Returns a cube of rigid water, which has a protein's density of atoms. A `cutoff` of 0 means no
/// cut-off.
md::Molecule water_cube(int atoms, double cutoff);

/// Returns a periodic box of TIP3P with at least this many atoms, and with the settings of OpenMM's
/// `pme` benchmark. The molecules start on a lattice, at water's density and in scattered
/// directions.
md::Molecule water_box(int atoms);

}  // namespace lockstep::tools
