/// The names of the configurations that a run keeps.
#pragma once

#include "lockstep/gauge/run.hpp"

namespace lockstep::gauge {

/// The format of those for other codes; nothing if they are run files.
std::optional<Format> kept_format(const RunSettings& settings);

/// run.h5 keeps its configurations as run.000010.h5 or run.000010.nersc, and so on.
std::string kept_path(const RunSettings& settings, std::uint64_t update);

/// Refuses to start a run that would mix its configurations with an earlier run's, unless it may
/// overwrite them; then it only warns.
void check_earlier_kept_files(const comm::Communicator& ranks, const RunSettings& settings,
                              const io::Notify& notify);

}  // namespace lockstep::gauge
