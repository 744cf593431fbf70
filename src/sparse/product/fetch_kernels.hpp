/// Defines the access to other ranks' columns.
#pragma once

#include <algorithm>
#include <vector>

#include "comm/transport/shuffle.hpp"
#include "sparse/matrix/compress.hpp"
#include "sparse/product/fetch.hpp"

namespace lockstep::sparse {

template <class Launcher>
Array slots_of(Launcher launcher, const Csc& columns, const Array& ids) {
  return tabulate(launcher, ids.size(), kOffsetBytes,
                  [view = columns.view(), ids = ids.view()] LOCKSTEP_KERNEL(Index i) {
                    return view.slot(ids[i]);
                  });
}

template <class Launcher>
Array nonempty_columns(Launcher launcher, const MatrixData& matrix) {
  const CscView local = matrix.local.view();
  const Array slots = offsets_where(
      launcher, local.slots, [local] LOCKSTEP_KERNEL(Index s) { return local.length(s) > 0; });
  return tabulate(
      launcher, slots.size(), index_width(matrix.shape.columns),
      [local, slots = slots.data()] LOCKSTEP_KERNEL(Index i) { return local.id(slots[i]); });
}

template <class Launcher>
Array local_column_lengths(Launcher launcher, const Csc& columns, const Array& ids) {
  return tabulate(launcher, ids.size(), kOffsetBytes,
                  [view = columns.view(), ids = ids.view()] LOCKSTEP_KERNEL(Index i) {
                    return view.length(view.slot(ids[i]));
                  });
}

template <class Launcher>
Index count_remote(Launcher launcher, const Distribution& matrix, const Array& ids) {
  const int rank = matrix.ranks().rank();
  return launcher.fold(
      ids.size(), FoldSum{},
      [first = matrix.partition[rank], end = matrix.partition[rank + 1],
       ids = ids.view()] LOCKSTEP_KERNEL(Index i) { return ids[i] < first || ids[i] >= end; });
}

/// The exchange of column ids and lengths between the ranks that want columns and their owners.
struct ColumnRequest {
  Array inverse;  ///< For each id given, its offset among the different ids, which ascend.
  comm::Shuffle shuffle;
  Array asked;    ///< The ids that other ranks want from this one.
  Array lengths;  ///< The lengths of the different columns that this rank wants.
};

template <class Launcher>
ColumnRequest request_columns(Launcher launcher, const MatrixData& matrix, const Array& ids) {
  const Unique wanted = unique_keys(launcher, ids, matrix.shape.columns);
  const comm::Shuffle shuffle(*matrix.context,
                              lower_bounds(launcher, wanted.keys, matrix.partition));
  const Array asked = shuffle.forward(wanted.keys);
  const Array offered = local_column_lengths(launcher, matrix.local, asked);
  return {wanted.inverse, shuffle, asked, shuffle.back(offered)};
}

template <class Launcher>
Array column_lengths(Launcher launcher, const MatrixData& matrix, const Array& ids) {
  if (matrix.ranks().size() == 1) {
    return local_column_lengths(launcher, matrix.local, ids);
  }
  const ColumnRequest answer = request_columns(launcher, matrix, ids);
  return gather(launcher, answer.lengths, answer.inverse);
}

template <class Launcher>
Array column_pointers(Launcher launcher, const Array& lengths) {
  return prefix_sums(launcher, Index{lengths.size()} + 1, kOffsetBytes,
                     [size = lengths.size(), lengths = lengths.view()] LOCKSTEP_KERNEL(Index i) {
                       return i < size ? lengths[i] : 0;
                     });
}

template <class Launcher>
Csc select_columns(Launcher launcher, const Csc& columns, const Array& ids) {
  Csc selected;
  selected.starts = column_pointers(launcher, local_column_lengths(launcher, columns, ids));
  const Array offsets = tabulate(launcher, selected.starts.at(ids.size()), kOffsetBytes,
                                 [view = columns.view(), count = ids.size(), ids = ids.view(),
                                  starts = selected.starts.view()] LOCKSTEP_KERNEL(Index p) {
                                   const Index i = starts.lower_bound(0, count, p + 1) - 1;
                                   return view.starts[view.slot(ids[i])] + (p - starts[i]);
                                 });
  selected.rows = gather(launcher, columns.rows, offsets);
  selected.values = gather(launcher, columns.values, offsets);
  return selected;
}

template <class Launcher>
FetchedColumns fetch_columns(Launcher launcher, const MatrixData& matrix, const Array& ids) {
  const comm::Communicator& ranks = matrix.ranks();
  const ColumnRequest answer = request_columns(launcher, matrix, ids);
  const std::vector<Index>& sent = answer.shuffle.sent();
  const std::vector<Index>& received = answer.shuffle.received();
  const Csc& local = matrix.local;

  Csc copies{.starts = column_pointers(launcher, answer.lengths)};
  const std::vector<Index> from_owner =
      gather(launcher, copies.starts, Array(*launcher.device, sent, kOffsetBytes)).download();
  copies.rows = Array(*launcher.device, from_owner.back(), local.rows.width());
  copies.values = local.values.is_constant()
                      ? Array::constant(from_owner.back(), local.values.view().constant)
                      : Array(*launcher.device, from_owner.back(), local.values.width());

  // In step d, each rank fetches from the rank d above it. Steps that no rank needs are skipped.
  const int size = ranks.size();
  std::vector<Index> used(size);
  for (int d = 0; d < size; ++d) {
    const int owner = (ranks.rank() + d) % size;
    used[d] = from_owner[owner + 1] - from_owner[owner];
  }
  ranks.sum(used);
  for (int d = 0; d < size; ++d) {
    if (used[d] == 0) {
      continue;
    }
    const int owner = (ranks.rank() + d) % size;
    const int client = (ranks.rank() + size - d) % size;
    const Csc packed =
        select_columns(launcher, local, answer.asked.slice(received[client], received[client + 1]));
    for (const auto part : {&Csc::rows, &Csc::values}) {
      comm::pass(*matrix.context, packed.*part, client,
                 (copies.*part).slice(from_owner[owner], from_owner[owner + 1]), owner);
    }
  }
  return {copies, answer.inverse};
}

template <class Launcher>
Csc replicate(Launcher launcher, const MatrixData& matrix) {
  if (matrix.ranks().size() == 1) {
    return matrix.local;
  }
  Coo entries = expand(launcher, matrix);
  for (Array* array : {&entries.rows, &entries.columns, &entries.values}) {
    *array = comm::concatenate(*matrix.context, *array);
  }
  return compress(launcher, entries);
}

template <class Launcher>
Batches plan_batches(Launcher launcher, const MatrixData& matrix, const Array& ids,
                     Index batch_entries) {
  constexpr Index kMinDefaultBatch = Index{1} << 20;
  constexpr Index kMaxDefaultBatch = Index{1} << 27;
  const comm::Communicator& ranks = matrix.ranks();
  if (batch_entries == 0) {
    batch_entries =
        std::clamp(matrix.entry_count / ranks.size() / 2, kMinDefaultBatch, kMaxDefaultBatch);
  }
  const ColumnRequest answer = request_columns(launcher, matrix, ids);
  const Array before = prefix_sums(
      launcher, answer.lengths.size(), sizeof(Index),
      [lengths = answer.lengths.view()] LOCKSTEP_KERNEL(Index i) { return lengths[i]; });
  const Index count = before.at(answer.lengths.size()) / batch_entries + 1;
  const Index rotation = count - share(count, ranks.rank(), ranks.size());
  return {
      tabulate(launcher, ids.size(), exec::width_for(count),
               [=, before = before.view(), offsets = answer.inverse.view()] LOCKSTEP_KERNEL(
                   Index i) { return (before[offsets[i]] / batch_entries + rotation) % count; }),
      count};
}

template Array slots_of(UnitLauncher, const Csc&, const Array&);
template Array nonempty_columns(UnitLauncher, const MatrixData&);
template Array local_column_lengths(UnitLauncher, const Csc&, const Array&);
template Array column_lengths(UnitLauncher, const MatrixData&, const Array&);
template Array column_pointers(UnitLauncher, const Array&);
template Csc select_columns(UnitLauncher, const Csc&, const Array&);
template Index count_remote(UnitLauncher, const Distribution&, const Array&);
template FetchedColumns fetch_columns(UnitLauncher, const MatrixData&, const Array&);
template Csc replicate(UnitLauncher, const MatrixData&);
template Batches plan_batches(UnitLauncher, const MatrixData&, const Array&, Index);

}  // namespace lockstep::sparse
