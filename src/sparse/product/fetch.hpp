/// Access to the columns that other ranks own. Every rank makes every call that takes a matrix,
/// even if it needs no column.
#pragma once

#include <vector>

#include "sparse/matrix/primitives.hpp"

namespace lockstep::sparse {

/// The lengths of columns that this rank has at hand.
template <class Launcher>
Array local_column_lengths(Launcher launcher, const Csc& columns, const Array& ids);

/// The lengths of any of a matrix's columns.
template <class Launcher>
Array column_lengths(Launcher launcher, const MatrixData& matrix, const Array& ids);

struct FetchedColumns {
  Csc columns;  ///< One copy of each column that was asked for.
  Array ids;    ///< For each id that was asked for, the id of its copy.
};

/// Copies columns from their owners. An owner serves one rank at a time, so it never packs more
/// than that rank asked for.
template <class Launcher>
FetchedColumns fetch_columns(Launcher launcher, const MatrixData& matrix, const Array& ids);

/// Gathers the whole matrix on every rank.
template <class Launcher>
Csc replicate(Launcher launcher, const MatrixData& matrix);

/// An assignment of items to batches.
struct Batches {
  Array numbers;  ///< Each item's batch, which is below `count`.
  Index count;
};

/// Assigns column ids to batches whose different columns hold about `batch_entries` entries: see
/// `Sharing::batch_entries`. Each rank begins at another part of the matrix, so that the ranks
/// don't all turn to one owner at once.
template <class Launcher>
Batches plan_batches(Launcher launcher, const MatrixData& matrix, const Array& ids,
                     Index batch_entries);

/// Calls `visit(offsets)` with the items of each batch, and then with no items until all ranks have
/// finished. Returns the number of calls, which is the same on every rank.
template <class Launcher, class Visit>
Index for_each_batch(Launcher launcher, const comm::Communicator& ranks, Batches batches,
                     const Visit& visit) {
  const Array order = sort_with_permutation(launcher, batches.numbers, batches.count);
  std::vector<Index> starts = run_starts(launcher, batches.numbers).download();
  batches.numbers = {};
  const Index rounds = ranks.max_whole(starts.size());
  starts.resize(rounds + 1, order.size());
  for (Index round = 0; round < rounds; ++round) {
    visit(order.slice(starts[round], starts[round + 1]));
  }
  return rounds;
}

}  // namespace lockstep::sparse
