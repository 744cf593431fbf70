/// Paths as a run file records them: relative to itself, so that a run's folder can move. Every
/// rank makes every call.
#pragma once

#include <string>

#include "lockstep/comm/communicator.hpp"

namespace lockstep::io {

/// Returns `path` relative to the folder of the file `from`.
std::string make_relative(const comm::Communicator& ranks, const std::string& path,
                          const std::string& from);
/// Reverses `make_relative`, and returns a path relative to the working folder.
std::string resolve_relative(const comm::Communicator& ranks, const std::string& recorded,
                             const std::string& from);

}  // namespace lockstep::io
