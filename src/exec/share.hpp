/// Cuts a range into equal parts.
#pragma once

#include <concepts>
#include <cstdint>
#include <type_traits>

#include "lockstep/exec/portable.hpp"

namespace lockstep::exec {

/// `part` / `parts` of `total`, rounded down, without overflow.
inline std::uint64_t share(std::uint64_t total, std::uint64_t part, std::uint64_t parts) {
  return total / parts * part + total % parts * part / parts;
}

/// Returns `total` / `size`, rounded up.
template <std::integral T>
LOCKSTEP_HD T ceil_div(T total, std::type_identity_t<T> size) {
  return (total + size - 1) / size;
}

template <std::integral T>
LOCKSTEP_HD T round_up(T total, std::type_identity_t<T> multiple) {
  return ceil_div(total, multiple) * multiple;
}

}  // namespace lockstep::exec
