/// Output files that appear whole or not at all.
#pragma once

#include <cstdint>
#include <string>

#include "lockstep/comm/communicator.hpp"

namespace lockstep::io {

/// Throws an `InputError` on all ranks if `path` can't be written, lies where some rank doesn't see
/// it, or exists and may not be replaced. Call it before the work that the file is for.
void check_output(const comm::Communicator& ranks, const std::string& path, bool may_replace);

/// Whether the root sees such a file, so that all ranks have one answer.
bool exists(const comm::Communicator& ranks, const std::string& path);

/// The name of the generation before `path`.
inline std::string previous_path(const std::string& path) { return path + ".previous"; }

/// What a commit does about the generation before.
enum class Previous : std::uint8_t {
  leave,   ///< Leaves it as it is.
  rotate,  ///< Makes it the file that is being replaced.
  remove   ///< Removes it, since it belongs to another run.
};

}  // namespace lockstep::io
