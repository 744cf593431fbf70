/// The algorithms behind `lockstep/sparse/elementwise.hpp`, for matrices whose shapes and types
/// have been made to match. Every rank makes every call.
#pragma once

#include <cstdint>

#include "lockstep/sparse/elementwise.hpp"
#include "sparse/matrix/storage.hpp"

namespace lockstep::sparse {

/// The columns of a matrix that this rank would own under another partition.
template <class Launcher>
Csc repartitioned(Launcher launcher, const MatrixData& matrix, const std::vector<Index>& partition);

/// For each entry, the offset of the entry in the same position of `columns`, or `kNotFound`. The
/// call involves no other rank.
template <class Launcher>
Array find_entries(Launcher launcher, const Coo& entries, const Csc& columns);

enum class Pattern : std::uint8_t { either, both };

template <class Launcher>
Matrix combine(Launcher launcher, const Matrix& a, const Matrix& b, Operator op, Pattern pattern);

template <class Launcher>
Matrix select(Launcher launcher, const Matrix& matrix, Keep keep, double value);

/// The entries that the mask has, or if `complement` is true those that it lacks.
template <class Launcher>
Matrix masked(Launcher launcher, const Matrix& matrix, const Matrix& mask, bool complement);

}  // namespace lockstep::sparse
