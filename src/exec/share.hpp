/// Cuts a range into equal parts.
#pragma once

#include <cstdint>

namespace lockstep::exec {

/// `part` / `parts` of `total`, rounded down, without overflow.
inline std::uint64_t share(std::uint64_t total, std::uint64_t part, std::uint64_t parts) {
  return total / parts * part + total % parts * part / parts;
}

}  // namespace lockstep::exec
