/// The options that the commands which read configurations share.
#pragma once

#include "gauge/formats/arrays.hpp"
#include "lockstep/gauge/run.hpp"

namespace lockstep::gauge {

inline constexpr const char* kConfigurationHelp =
    "A configuration in NERSC, ILDG, SciDAC, LIME, MILC or openQCD format, gzipped or not, or a "
    "run file";

inline io::Parameter slices_parameter(bool& with_slices) {
  return {.name = "slices",
          .help = "Also report the energy and charge of each time slice",
          .binding = io::on_off(with_slices),
          .group = "Gradient flow"};
}

/// The parameters of the lattice that a file may not state, and `grid`.
inline io::Parameters file_parameters(FileHints& hints, comm::Split& split) {
  return io::joined(parameters_of(hints), {grid_parameter(split)});
}

}  // namespace lockstep::gauge
