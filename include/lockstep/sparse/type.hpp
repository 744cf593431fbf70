/// The types that a matrix's values may have.
#pragma once

#include <concepts>
#include <cstdint>
#include <cstring>
#include <string>

#include "lockstep/exec/portable.hpp"

namespace lockstep::sparse {

enum class Type : std::uint8_t { boolean, int32, int64, fp32, fp64 };

/// "bool", "int32", "int64", "float" or "double".
std::string to_string(Type type);

LOCKSTEP_HD constexpr bool is_real(Type type) { return type == Type::fp32 || type == Type::fp64; }

/// The C++ types that correspond to a `Type`.
template <class T>
concept Scalar = std::same_as<T, bool> || std::same_as<T, std::int32_t> ||
                 std::same_as<T, std::int64_t> || std::same_as<T, float> || std::same_as<T, double>;

template <Scalar T>
constexpr Type type_of() {
  if constexpr (std::floating_point<T>) {
    return sizeof(T) == 4 ? Type::fp32 : Type::fp64;
  } else if constexpr (sizeof(T) == 1) {
    return Type::boolean;
  } else {
    return sizeof(T) == 4 ? Type::int32 : Type::int64;
  }
}

namespace detail {

/// Outside the product's kernels, a value travels in the low bytes of a 64-bit word.
template <Scalar T>
LOCKSTEP_HD std::uint64_t to_bits(T value) {
  std::uint64_t bits = 0;
  std::memcpy(&bits, &value, sizeof value);
  return bits;
}

template <Scalar T>
LOCKSTEP_HD T from_bits(std::uint64_t bits) {
  T value{};
  std::memcpy(&value, &bits, sizeof value);
  return value;
}

}  // namespace detail
}  // namespace lockstep::sparse
