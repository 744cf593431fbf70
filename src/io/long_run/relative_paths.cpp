/// Converts paths as the root sees them, with symbolic links followed.

#include "io/long_run/relative_paths.hpp"

#include "io/files/canonical_name.hpp"

namespace lockstep::io {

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
