/// Defines the dealing of columns.
#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include "lockstep/exec/atomic.hpp"
#include "lockstep/exec/trace.hpp"
#include "sparse/grid/deal.hpp"
#include "sparse/matrix/assemble.hpp"
#include "sparse/matrix/primitives.hpp"
#include "sparse/product/fetch.hpp"

namespace lockstep::sparse {

template <class Launcher>
Array deal_bins(Launcher launcher, const GridPlan& plan, Array weights, Index total_weight) {
  const Array bins = sort_with_permutation(launcher, weights, total_weight + 1);
  return {*launcher.device, plan.deal(bins.download(), weights.download()), sizeof(Word)};
}

template <class Launcher>
comm::Shuffle send_keys(Launcher launcher, const comm::Context& context, Array& keys,
                        int rank_shift) {
  std::vector<Index> first_keys(context.ranks().size() + 1);
  for (Index rank = 0; rank < first_keys.size(); ++rank) {
    first_keys[rank] = rank << rank_shift;
  }
  comm::Shuffle shuffle(context, lower_bounds(launcher, keys, first_keys));
  if (keys.width() > sent_key_width(rank_shift)) {
    keys = concatenate(launcher, {keys}, sent_key_width(rank_shift));
  }
  keys = shuffle.forward(keys);
  return shuffle;
}

/// The weight of each bin, over all ranks.
template <class Launcher>
Array weigh_bins(Launcher launcher, const comm::Context& context, Bins bins,
                 const ColumnWeights& columns) {
  Array sums = filled(launcher, bins.count, sizeof(Word), 0);
  launcher.for_each_uneven(columns.ids.size(),
                           [bins, sums = sums.data<Word>(), ids = columns.ids.view(),
                            weights = columns.weights.view()] LOCKSTEP_KERNEL(Index i) {
                             if (weights[i] > 0) {
                               exec::atomic_add(sums[bins.bin_of(ids[i])], weights[i]);
                             }
                           });
  context.sum_in_place({sums.data<Word>(), sums.size()});
  return sums;
}

/// For each column id, its owner's rank above the bit `shift`, and its `Place::local` below.
template <class Launcher>
Array owner_keys(Launcher launcher, const ProcessGrid& grid, DealView deal, int shift,
                 const Array& ids) {
  const Array ranks(*launcher.device, grid.ranks(), kOffsetBytes);
  return tabulate(launcher, ids.size(), key_width(grid.size(), shift),
                  [shift, deal, ranks = ranks.data(), stride = grid.columns(),
                   ids = ids.view()] LOCKSTEP_KERNEL(Index i) {
                    const Place place = deal.place_of(ids[i]);
                    return Index{ranks[place.row * stride + place.column]} << shift | place.local;
                  });
}

/// The entries of each slice of each rank's part.
template <class Launcher>
std::vector<Index> gather_slice_entries(Launcher launcher, const comm::Communicator& ranks,
                                        Index slices, const Csc& part) {
  const Array own =
      tabulate(launcher, slices, kOffsetBytes,
               [step = part.slots() / slices, starts = part.starts.data()] LOCKSTEP_KERNEL(
                   Index slice) { return starts[(slice + 1) * step] - starts[slice * step]; });
  std::vector<Index> all(ranks.size() * slices);
  std::ranges::copy(own.download(), &all[ranks.rank() * slices]);
  ranks.sum(all);
  return all;
}

template <class Launcher>
DealtOperand deal_columns(Launcher launcher, const GridPlan& plan, Bins bins,
                          const MatrixData& matrix) {
  const exec::TraceRange range("sparse.deal");
  const comm::Context& context = *matrix.context;
  Array ids = nonempty_columns(launcher, matrix);
  Array lengths = local_column_lengths(launcher, matrix.local, ids);
  DealtOperand dealt{bins,
                     deal_bins(launcher, plan, weigh_bins(launcher, context, bins, {ids, lengths}),
                               matrix.entry_count)};

  const Index part_size = plan.part_columns(bins);
  const int shift = bits_below(part_size);
  Array keys = owner_keys(launcher, plan.grid, dealt.view(), shift, ids);
  sort_entries(launcher, keys, {shift, shift + bits_below(plan.grid.size())}, ids, lengths);
  Csc columns = select_columns(launcher, matrix.local, ids);
  const comm::Shuffle by_column = send_keys(launcher, context, keys, shift);
  const comm::Shuffle by_entry(
      context,
      gather(launcher, columns.starts, Array(*launcher.device, by_column.sent(), kOffsetBytes))
          .download());
  columns.starts = column_pointers(launcher, by_column.forward(lengths));
  columns.rows = by_entry.forward(columns.rows);
  columns.values = by_entry.forward(columns.values);

  // A column of the part that hasn't arrived is taken from the empty slot.
  const Array arrivals = filled(launcher, part_size, kOffsetBytes, columns.slots());
  launcher.for_each_uneven(keys.size(),
                           [shift, keys = keys.view(), arrivals = arrivals.view()] LOCKSTEP_KERNEL(
                               Index i) { arrivals.set(keys[i] & ((Word{1} << shift) - 1), i); });
  dealt.part = select_columns(launcher, columns, arrivals);
  dealt.slice_entries = gather_slice_entries(launcher, context.ranks(), plan.slices(), dealt.part);
  return dealt;
}

template <class Launcher>
DealtOperand deal_edges(Launcher launcher, const comm::Context& context, const GridPlan& plan,
                        const ColumnWeights& degrees, Index all_edges, Coo& edges) {
  const exec::TraceRange range("sparse.deal");
  const Bins bins = plan.a_bins;
  DealtOperand dealt{
      bins, deal_bins(launcher, plan, weigh_bins(launcher, context, bins, degrees), 2 * all_edges)};

  const Index part_size = plan.part_columns(bins);
  const int shift = bits_below(part_size);
  Array& keys = edges.columns;
  keys = owner_keys(launcher, plan.grid, dealt.view(), shift, keys);
  sort_entries(launcher, keys, {shift, shift + bits_below(plan.grid.size())}, edges.rows,
               edges.values);
  const comm::Shuffle shuffle = send_keys(launcher, context, keys, shift);
  edges.rows = shuffle.forward(edges.rows);
  edges.values = Array::constant(edges.size(), 1);
  sort_entries(launcher, keys, {0, shift}, edges.rows, edges.values);

  // All the keys that have arrived have the same bits above `shift`.
  const Word high_bits = keys.empty() ? 0 : keys.at(0) >> shift << shift;
  dealt.part.first_id = high_bits;
  dealt.part.starts =
      tabulate(launcher, part_size + 2, kOffsetBytes,
               [high_bits, size = keys.size(), sorted = keys.view()] LOCKSTEP_KERNEL(Index local) {
                 return sorted.lower_bound(0, size, high_bits + local);
               });
  dealt.part.rows = edges.rows;
  dealt.part.values = edges.values;
  dealt.slice_entries = gather_slice_entries(launcher, context.ranks(), plan.slices(), dealt.part);
  return dealt;
}

template Array deal_bins(UnitLauncher, const GridPlan&, Array, Index);
template comm::Shuffle send_keys(UnitLauncher, const comm::Context&, Array&, int);
template DealtOperand deal_columns(UnitLauncher, const GridPlan&, Bins, const MatrixData&);
template DealtOperand deal_edges(UnitLauncher, const comm::Context&, const GridPlan&,
                                 const ColumnWeights&, Index, Coo&);

}  // namespace lockstep::sparse
