/// Operations on the entries of matrices, one position at a time: GraphBLAS's eWiseAdd, eWiseMult
/// and select. Every rank makes every call.
#pragma once

#include <cstdint>
#include <optional>

#include "lockstep/sparse/matrix.hpp"

namespace lockstep::sparse {

/// A function of two values. In `min` and `max`, a NaN loses to any number. `first` and `second`
/// return that value, and the logical operators return 0 or 1.
enum class Operator : std::uint8_t {
  plus,
  minus,
  times,
  divide,
  min,
  max,
  first,
  second,
  logical_or,
  logical_and
};

/// The union of two matrices of one shape: `op(a, b)` where both have an entry, and elsewhere the
/// one entry that there is, unchanged. `minus` alone treats a missing entry of A as 0.
///
/// A and B are first cast to `type`. By default that is the narrowest type that holds both, and is
/// real for `divide`. Throws an `InputError` for an integer result that overflows.
Matrix ewise_add(const Matrix& a, const Matrix& b, Operator op = Operator::plus,
                 std::optional<Type> type = {});

/// The intersection: `op(a, b)` where both have an entry. The types are as for `ewise_add`.
Matrix ewise_multiply(const Matrix& a, const Matrix& b, Operator op = Operator::times,
                      std::optional<Type> type = {});

/// A test of an entry's position, or from `nonzero` on of its value.
enum class Keep : std::uint8_t {
  lower,  ///< On the diagonal or below it.
  strictly_lower,
  upper,
  strictly_upper,
  diagonal,
  off_diagonal,
  nonzero,
  equal,
  unequal,
  below,
  at_most,
  above,
  at_least
};

/// The entries that pass a test. Those from `equal` on compare each value, as a double, to `value`.
Matrix select(const Matrix& matrix, Keep keep, double value = 0);

/// The entries at which a mask of the same shape has an entry, and those at which it has none.
Matrix inside(const Matrix& matrix, const Matrix& mask);
Matrix outside(const Matrix& matrix, const Matrix& mask);

}  // namespace lockstep::sparse
