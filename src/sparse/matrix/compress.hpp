/// Conversions between sorted coordinate lists and compressed sparse columns.
#pragma once

#include "sparse/matrix/storage.hpp"

namespace lockstep::sparse {

/// Compresses entries that are sorted by column and then row, into CSC or DCSC, whichever is
/// smaller.
template <class Launcher>
Csc compress(Launcher launcher, const Coo& entries);

/// The same for entries whose columns are given once each: the `ids` of those that have entries,
/// and the offsets at which they start.
template <class Launcher>
Csc compress_columns(Launcher launcher, const Array& ids, const Array& starts, const Array& rows,
                     const Array& values);

/// This rank's entries in coordinate form, sorted by column and then row.
template <class Launcher>
Coo expand(Launcher launcher, const Csc& local, Shape shape);

template <class Launcher>
Coo expand(Launcher launcher, const MatrixData& matrix) {
  return expand(launcher, matrix.local, matrix.shape);
}

/// The same, for callers without a launcher. Other ranks need not make the call.
Coo local_entries(const Matrix& matrix);

/// Returns a constant array if the values of all ranks are equal, and otherwise the values
/// themselves. Every rank makes the call.
template <class Launcher>
Array iso_if_possible(Launcher launcher, const comm::Communicator& ranks, const Array& values);

/// Makes a matrix from sorted entries that are already on the ranks that own their columns. Every
/// rank makes the call.
template <class Launcher>
Matrix make_matrix(Launcher launcher, const Distribution& distribution, Type type, Csc columns);

template <class Launcher>
Matrix make_matrix(Launcher launcher, const Distribution& distribution, Type type,
                   const Coo& entries) {
  return make_matrix(launcher, distribution, type, compress(launcher, entries));
}

/// A full matrix, of which this rank has whole columns, one after another in `values`. Every rank
/// makes the call.
template <class Launcher>
Matrix make_full_matrix(Launcher launcher, const comm::Context& context, Index rows, Type type,
                        const Array& values);

}  // namespace lockstep::sparse
