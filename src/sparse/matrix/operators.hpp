/// The built-in operators and tests on values whose type is known only at run time.
#pragma once

#include <limits>

#include "lockstep/sparse/elementwise.hpp"
#include "sparse/matrix/cast.hpp"
#include "sparse/matrix/storage.hpp"

namespace lockstep::sparse {

/// The narrowest type that holds the values of both types.
inline Type common_type(Type a, Type b) {
  const Type low = a < b ? a : b;
  const Type high = a < b ? b : a;
  return high == Type::fp32 && low != Type::boolean && low != Type::fp32 ? Type::fp64 : high;
}

template <class T>
LOCKSTEP_HD T apply_operator(Operator op, T x, T y) {
  switch (op) {
    case Operator::plus:
      return x + y;
    case Operator::minus:
      return x - y;
    case Operator::times:
      return x * y;
    case Operator::divide:
      if constexpr (std::floating_point<T>) {
        return x / y;
      }
      return x;
    case Operator::min:
      return y < x || detail::is_nan(x) ? y : x;
    case Operator::max:
      return x < y || detail::is_nan(x) ? y : x;
    case Operator::first:
      return x;
    case Operator::second:
      return y;
    case Operator::logical_or:
      return static_cast<T>(x != 0 || y != 0);
    default:
      return static_cast<T>(x != 0 && y != 0);
  }
}

struct Outcome {
  Word bits;
  bool overflows;
};

/// Applies an operator to two values of one type. Only reals are divided.
LOCKSTEP_HD Outcome apply_to_bits(Operator op, Word x, Word y, Type type) {
  using detail::from_bits;
  using detail::to_bits;
  if (type == Type::fp32) {
    return {to_bits(apply_operator(op, from_bits<float>(x), from_bits<float>(y))), false};
  }
  if (type == Type::fp64) {
    return {to_bits(apply_operator(op, from_bits<double>(x), from_bits<double>(y))), false};
  }
  const auto exact = apply_operator<__int128_t>(op, value_as<std::int64_t>(x, type),
                                                value_as<std::int64_t>(y, type));
  const Word bits = cast_bits(static_cast<Word>(exact), Type::int64, type);
  return {bits, type != Type::boolean && value_as<std::int64_t>(bits, type) != exact};
}

LOCKSTEP_HD bool passes(Keep keep, double limit, Index row, Index column, double value) {
  switch (keep) {
    case Keep::lower:
      return row >= column;
    case Keep::strictly_lower:
      return row > column;
    case Keep::upper:
      return row <= column;
    case Keep::strictly_upper:
      return row < column;
    case Keep::diagonal:
      return row == column;
    case Keep::off_diagonal:
      return row != column;
    case Keep::nonzero:
      return value != 0;
    case Keep::equal:
      return value == limit;
    case Keep::unequal:
      return value != limit;
    case Keep::below:
      return value < limit;
    case Keep::at_most:
      return value <= limit;
    case Keep::above:
      return value > limit;
    default:
      return value >= limit;
  }
}

/// A word whose order as an unsigned number is that of the double, and its inverse.
LOCKSTEP_HD Word ordered_bits(double value) {
  const Word bits = detail::to_bits(value);
  return bits >> 63 != 0 ? ~bits : bits | Word{1} << 63;
}

LOCKSTEP_HD double from_ordered_bits(Word word) {
  return detail::from_bits<double>(word >> 63 != 0 ? word ^ Word{1} << 63 : ~word);
}

}  // namespace lockstep::sparse
