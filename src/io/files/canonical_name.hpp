/// The one name that all paths to a file have in common.
#pragma once

#include <filesystem>

namespace lockstep::io {

/// Returns the absolute path with symbolic links followed, or an empty path on an error. The file
/// need not exist.
inline std::filesystem::path canonical_name(const std::filesystem::path& path) {
  std::error_code unreadable;
  return std::filesystem::weakly_canonical(std::filesystem::absolute(path, unreadable), unreadable);
}

}  // namespace lockstep::io
