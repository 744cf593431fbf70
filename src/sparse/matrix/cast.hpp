/// Conversions between value types, by GraphBLAS's rules.
#pragma once

#include <limits>

#include "lockstep/sparse/semiring.hpp"

namespace lockstep::sparse {

/// A real saturates at the integer's range and NaN gives 0. Every other conversion is C++'s.
template <Scalar To, Scalar From>
LOCKSTEP_HD To cast_value(From x) {
  using Limits = std::numeric_limits<To>;
  if constexpr (std::floating_point<From> && std::signed_integral<To>) {
    constexpr auto kLowest = static_cast<From>(Limits::lowest());  // Exact, being a power of two.
    if (detail::is_nan(x)) {
      return 0;
    }
    if (x <= kLowest || x >= -kLowest) {
      return x < 0 ? Limits::lowest() : Limits::max();
    }
  }
  return static_cast<To>(x);
}

/// Reads `bits` as a value of type `from`, and casts that value to `To`.
template <Scalar To>
LOCKSTEP_HD To value_as(std::uint64_t bits, Type from) {
  using detail::from_bits;
  switch (from) {
    case Type::boolean:
      return cast_value<To>(bits != 0);
    case Type::int32:
      return cast_value<To>(from_bits<std::int32_t>(bits));
    case Type::int64:
      return cast_value<To>(from_bits<std::int64_t>(bits));
    case Type::fp32:
      return cast_value<To>(from_bits<float>(bits));
    default:
      return cast_value<To>(from_bits<double>(bits));
  }
}

/// The same, where the target type too is known only at run time.
LOCKSTEP_HD std::uint64_t cast_bits(std::uint64_t bits, Type from, Type to) {
  using detail::to_bits;
  switch (to) {
    case Type::boolean:
      return to_bits(value_as<bool>(bits, from));
    case Type::int32:
      return to_bits(value_as<std::int32_t>(bits, from));
    case Type::int64:
      return to_bits(value_as<std::int64_t>(bits, from));
    case Type::fp32:
      return to_bits(value_as<float>(bits, from));
    default:
      return to_bits(value_as<double>(bits, from));
  }
}

}  // namespace lockstep::sparse
