/// Converts paths as the root sees them, with symbolic links followed.

#include "io/long_run/relative_paths.hpp"

#include <filesystem>

namespace lockstep::io {
namespace {

std::filesystem::path canonical_name(const std::filesystem::path& path) {
  std::error_code unreadable;
  return std::filesystem::weakly_canonical(std::filesystem::absolute(path, unreadable), unreadable);
}

}  // namespace

std::string make_relative(const comm::Communicator& ranks, const std::string& path,
                          const std::string& from) {
  return ranks.ask_root([&] {
    return canonical_name(path).lexically_proximate(canonical_name(from).parent_path()).string();
  });
}

std::string resolve_relative(const comm::Communicator& ranks, const std::string& recorded,
                             const std::string& from) {
  return ranks.ask_root([&] {
    return (canonical_name(from).parent_path() / recorded)
        .lexically_normal()
        .lexically_proximate(canonical_name("."))
        .string();
  });
}

}  // namespace lockstep::io
