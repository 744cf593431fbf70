/// Access to the columns that other ranks own. Every rank makes every call that takes a matrix,
/// even if it needs no column.
#pragma once

#include <vector>

#include "sparse/matrix/primitives.hpp"

namespace lockstep::sparse {

/// The slots of columns that this rank has at hand.
template <class Launcher>
Array slots_of(Launcher launcher, const Csc& columns, const Array& ids);

/// The ids of this rank's columns that have entries. The call involves no other rank.
template <class Launcher>
Array nonempty_columns(Launcher launcher, const MatrixData& matrix);

/// The lengths of columns that this rank has at hand.
template <class Launcher>
Array local_column_lengths(Launcher launcher, const Csc& columns, const Array& ids);

/// The lengths of any of a matrix's columns.
template <class Launcher>
Array column_lengths(Launcher launcher, const MatrixData& matrix, const Array& ids);

/// The column pointers of columns with these lengths, as `Csc::starts` holds them.
template <class Launcher>
Array column_pointers(Launcher launcher, const Array& lengths);

/// A copy of columns that this rank has at hand, whose slot i has the column `ids[i]`.
template <class Launcher>
Csc select_columns(Launcher launcher, const Csc& columns, const Array& ids);

/// How many of the ids are of columns that other ranks own. The call involves no other rank.
template <class Launcher>
Index count_remote(Launcher launcher, const Distribution& matrix, const Array& ids);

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

/// Assigns column ids to batches whose different columns hold about `batch_entries` entries, or
/// by default half a rank's share. Each rank begins at another part of the matrix, so that the
/// ranks don't all turn to one owner at once.
template <class Launcher>
Batches plan_batches(Launcher launcher, const MatrixData& matrix, const Array& ids,
                     Index batch_entries);

/// The items of each round. A rank that has finished its batches has no items in the later rounds.
struct Rounds {
  Array order;
  std::vector<Index> starts;

  /// The same on every rank.
  [[nodiscard]] Index count() const { return starts.size() - 1; }
  [[nodiscard]] Array items(Index round) const {
    return order.slice(starts[round], starts[round + 1]);
  }
};

template <class Launcher>
Rounds plan_rounds(Launcher launcher, const comm::Communicator& ranks, Batches batches) {
  Rounds rounds{sort_with_permutation(launcher, batches.numbers, batches.count)};
  rounds.starts = run_starts(launcher, batches.numbers).download();
  rounds.starts.resize(ranks.max_whole(rounds.starts.size()) + 1, rounds.order.size());
  return rounds;
}

}  // namespace lockstep::sparse
