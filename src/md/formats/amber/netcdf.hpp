/// Amber's NetCDF files. `kAmberNetcdf`, the format of trajectories, is defined beside the reader.
#pragma once

#include "md/formats/contents.hpp"
#include "md/formats/input_text.hpp"

namespace lockstep::md {

/// Reads a restart, whose content must be the file's bytes as they are.
CoordinateFile read_netcdf_restart(const InputText& file);

}  // namespace lockstep::md
