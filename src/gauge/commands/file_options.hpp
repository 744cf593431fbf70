/// The options that the commands which read configurations share.
#pragma once

#include "lockstep/gauge/run.hpp"

namespace lockstep::gauge {

inline constexpr const char* kConfigurationHelp =
    "A configuration in NERSC, ILDG, SciDAC, LIME, MILC or openQCD format, gzipped or not, or a "
    "run file";

/// The parameters `size`, `group` and `grid`.
inline io::Parameters file_parameters(FileHints& hints, comm::Split& split) {
  return io::joined(parameters_of(hints), {grid_parameter(split)});
}

}  // namespace lockstep::gauge
