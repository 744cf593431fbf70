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

namespace lockstep::sparse {

/// Who of `players` gets card n, if each round goes the opposite way to the last.
LOCKSTEP_HD Index snake_seat(Index n, Index players) {
  return n / players % 2 == 0 ? n % players : players - 1 - n % players;
}

template <class Launcher>
Array deal_bins(Launcher launcher, const GridPlan& plan, Array weights, Index total_weight) {
  const Array lightest_first = sort_with_permutation(launcher, weights, total_weight + 1);
  Array words(*launcher.device, weights.size(), sizeof(Word));
  launcher.for_each_uneven(
      words.size(),
      [rows = plan.grid.rows(), columns = plan.grid.columns(), slices = plan.slices(),
       slice_bins = plan.part_bins / plan.slices(), last = Index{words.size()} - 1,
       bins = lightest_first.data(), words = words.data<Word>()] LOCKSTEP_KERNEL(Index n) {
        // Neighbouring seats lie on a diagonal, so the heaviest bins share no row and no column.
        const Index seat = snake_seat(n, rows * columns);
        const Index row = seat % rows;
        const Index column = (seat / rows + row * (columns / rows)) % columns;
        const Index turn = n / (rows * columns);
        words[bins[last - n]] = (row << DealView::kFieldBits | column) << DealView::kFieldBits |
                                (snake_seat(turn, slices) * slice_bins + turn / slices);
      });
  return words;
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

template <class Launcher>
DealtOperand deal(Launcher launcher, const comm::Context& context, const GridPlan& plan, Bins bins,
                  const ColumnWeights& columns, Index total_weight, Coo& entries) {
  const exec::TraceRange range("sparse.deal");
  const ProcessGrid& grid = plan.grid;
  DealtOperand dealt{
      bins, deal_bins(launcher, plan, weigh_bins(launcher, context, bins, columns), total_weight)};

  const Index width = plan.part_columns(bins);
  const int shift = bits_below(width);
  const Array ranks(*launcher.device, grid.ranks(), kOffsetBytes);
  Array& keys = entries.columns;
  keys = tabulate(launcher, entries.size(), key_width(grid.size(), shift),
                  [shift, view = dealt.view(), ranks = ranks.data(), stride = grid.columns(),
                   ids = keys.view()] LOCKSTEP_KERNEL(Index p) {
                    const Place place = view.place_of(ids[p]);
                    return Index{ranks[place.row * stride + place.column]} << shift | place.local;
                  });
  sort_entries(launcher, keys, {shift, shift + bits_below(grid.size())}, entries.rows,
               entries.values);
  const comm::Shuffle shuffle = send_keys(launcher, context, keys, shift);
  entries.rows = shuffle.forward(entries.rows);
  entries.values = shuffle.forward(entries.values);
  sort_entries(launcher, keys, {0, shift}, entries.rows, entries.values);

  // All the keys that have arrived have the same bits above `shift`.
  const Word high_bits = keys.empty() ? 0 : keys.at(0) >> shift << shift;
  dealt.part.first_id = high_bits;
  dealt.part.starts = tabulate(
      launcher, width + 2, kOffsetBytes,
      [high_bits, size = keys.size(), sorted = keys.view()] LOCKSTEP_KERNEL(Index local) {
        return sorted.lower_bound(0, size, high_bits + local);
      });
  dealt.part.rows = entries.rows;
  dealt.part.values = entries.values;
  const std::vector<Index> own =
      tabulate(launcher, plan.slices(), kOffsetBytes,
               [step = width / plan.slices(), starts = dealt.part.starts.data()] LOCKSTEP_KERNEL(
                   Index slice) { return starts[(slice + 1) * step] - starts[slice * step]; })
          .download();
  dealt.slice_entries.resize(grid.size() * own.size());
  std::ranges::copy(own, &dealt.slice_entries[context.ranks().rank() * own.size()]);
  context.ranks().sum(dealt.slice_entries);
  return dealt;
}

template Array deal_bins(UnitLauncher, const GridPlan&, Array, Index);
template comm::Shuffle send_keys(UnitLauncher, const comm::Context&, Array&, int);
template DealtOperand deal(UnitLauncher, const comm::Context&, const GridPlan&, Bins,
                           const ColumnWeights&, Index, Coo&);

}  // namespace lockstep::sparse
