/// Conversions between sorted coordinate lists and compressed sparse columns.
#pragma once

#include "sparse/matrix/storage.hpp"

namespace lockstep::sparse {

/// Compresses entries that are sorted by column and then row, into CSC or DCSC, whichever is
/// smaller.
template <class Launcher>
Csc compress(Launcher launcher, const Coo& entries);

/// This rank's entries in coordinate form, sorted by column and then row.
template <class Launcher>
Coo expand(Launcher launcher, const MatrixData& matrix);

/// The same, for callers without a launcher. Other ranks need not make the call.
Coo local_entries(const Matrix& matrix);

/// Returns a constant array if the values of all ranks are equal, and otherwise the values
/// themselves. Every rank makes the call.
template <class Launcher>
Array iso_if_possible(Launcher launcher, const comm::Communicator& ranks, const Array& values);

/// Makes a matrix from sorted entries that are already on the ranks that own their columns. Every
/// rank makes the call.
template <class Launcher>
Matrix make_matrix(Launcher launcher, const Distribution& distribution, Type type, Coo entries);

}  // namespace lockstep::sparse
