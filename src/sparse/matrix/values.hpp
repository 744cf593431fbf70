/// Maps and reductions over a matrix's values. Every rank makes every call.
#pragma once

#include <memory>
#include <utility>

#include "sparse/matrix/storage.hpp"

namespace lockstep::sparse {

/// A matrix that shares another's structure, and has the given values.
inline Matrix with_values(const Matrix& structure, Type type, Array values) {
  MatrixData data = structure.data();
  data.type = type;
  data.local.values = std::move(values);
  return Matrix(std::make_shared<const MatrixData>(std::move(data)));
}

/// Casts an array of values. The call involves no other rank.
template <class Launcher>
Array cast_array(Launcher launcher, const Array& values, Type from, Type to);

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
