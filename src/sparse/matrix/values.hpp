/// Maps and reductions over a matrix's values. Every rank makes every call.
#pragma once

#include "sparse/matrix/storage.hpp"

namespace lockstep::sparse {

/// See `Matrix::cast`.
template <class Launcher>
Matrix cast_values(Launcher launcher, const Matrix& matrix, Type to);

/// The matrix of the absolute values, as doubles.
template <class Launcher>
Matrix absolute_values(Launcher launcher, const Matrix& matrix);

/// The largest absolute value in a matrix of whole numbers.
template <class Launcher>
std::uint64_t max_absolute_value(Launcher launcher, const Matrix& matrix);

/// The same, for callers without a launcher.
std::uint64_t max_absolute_value(const Matrix& matrix);

/// The sum of a hash of each entry's row, column and bits, which no partition changes.
template <class Launcher>
reduce::Digest digest_entries(Launcher launcher, const Matrix& matrix);

}  // namespace lockstep::sparse
