/// Defines the masked product on a grid: deals the operands, sends each dot product to the rank
/// where its columns' stripes cross, and streams A's stripe past B's.
#pragma once

#include <memory>
#include <utility>
#include <vector>

#include "lockstep/exec/trace.hpp"
#include "sparse/grid/grid_product.hpp"
#include "sparse/grid/stripes_kernels.hpp"
#include "sparse/matrix/assemble.hpp"
#include "sparse/matrix/primitives.hpp"

namespace lockstep::sparse {

/// Finds the place of a dot product's column of B.
struct KeptPlaces {
  DealView deal;
  /// Whether the ids are those of this rank's own part, whose first column is at `own`.
  bool are_own = false;
  Place own{};
  Index first_id = 0;

  [[nodiscard]] LOCKSTEP_HD Place operator()(Index id) const {
    return are_own ? Place{own.row, own.column, id - first_id} : deal.place_of(id);
  }
};

/// Replaces the ids of each dot product by its key and by the slot of its column of B.
template <class Launcher>
void address_dots(Launcher launcher, const GridPlan& plan, DealView a_deal, KeptPlaces b_places,
                  DotList& list) {
  exec::Device& device = *launcher.device;
  const Array ranks(device, plan.grid.ranks(), kOffsetBytes);
  const DotList addressed{
      Array(device, list.size(), key_width(plan.grid.size(), plan.dots.rank_shift)),
      Array(device, list.size(), kOffsetBytes)};
  launcher.for_each_uneven(
      list.size(),
      [a_deal, b_places, dots = plan.dots, stride = plan.grid.columns(), ranks = ranks.data(),
       a_ids = list.a.view(), b_ids = list.b.view(), keys = addressed.a.view(),
       slots = addressed.b.data()] LOCKSTEP_KERNEL(Index e) {
        const Place a = a_deal.place_of(a_ids[e]);
        const Place b = b_places(b_ids[e]);
        keys.set(e, dots.key(ranks[a.row * stride + b.column], a, b));
        slots[e] = static_cast<Offset>(dots.kept.slot(b.row, b.local));
      });
  list = addressed;
}

/// Sorts addressed dot products by some bits of their keys. Returns the offset that each came from
/// if `is_undone` later, and otherwise nothing.
template <class Launcher>
Array sort_dots(Launcher launcher, DotList& list, BitRange bits, bool is_undone) {
  Array origins = is_undone ? identity(launcher, list.size()) : Array();
  exec::sort_pairs(*launcher.device, list.a, is_undone ? origins : list.b, bits.end, bits.begin);
  if (is_undone) {
    list.b = gather(launcher, list.b, origins);
  }
  return origins;
}

/// The array whose element `origins[i]` is `sorted[i]`.
template <class Launcher>
Array unsorted(Launcher launcher, const Array& sorted, const Array& origins) {
  Array original(*launcher.device, sorted.size(), sorted.width());
  scatter(launcher, sorted, origins, original);
  return original;
}

/// Computes dot products that are sorted by tile. Each piece travels behind the kernels of an
/// earlier tile.
template <class Launcher>
DotResults compute_tiles(Launcher launcher, const DotAddressing& dots, Stripes& stripes,
                         const DotList& list, DotRun& run) {
  const Word high_bits = list.size() > 0 ? list.a.at(0) >> dots.rank_shift << dots.rank_shift : 0;
  std::vector<Index> first_keys(dots.tiles() + 1);
  for (Index tile = 0; tile < first_keys.size(); ++tile) {
    first_keys[tile] = high_bits + (tile << dots.tile_shift);
  }
  const std::vector<Index> starts = lower_bounds(launcher, list.a, first_keys);
  DotResults results = allocate_results(*launcher.device, list.size(), run.kernels.type);
  for (Index tile = 0; tile < dots.tiles(); ++tile) {
    stripes.advance_to(launcher, tile);
    run.report(tile, dots.tiles());
    Csc streamed = stripes.streamed();
    streamed.first_id = first_keys[tile];
    compute_dots(launcher, streamed, stripes.kept(tile % dots.kept.pieces),
                 list.slice(starts[tile], starts[tile + 1]),
                 results.slice(starts[tile], starts[tile + 1]), run);
    stripes.transfer();
  }
  run.report(dots.tiles(), dots.tiles());
  return results;
}

/// Computes dot products of dealt operands. If `returns` holds, the results come back in the list's
/// order.
template <class Launcher>
DotResults compute_on_grid(Launcher launcher, const comm::Context& context, const GridPlan& plan,
                           const DealtOperand& a, const DealtOperand& b, KeptPlaces b_places,
                           DotList list, bool returns, DotRun& run) {
  const DotAddressing& dots = plan.dots;
  run.workload.replicated = false;
  run.workload.grid_rows = plan.grid.rows();
  run.workload.grid_columns = plan.grid.columns();
  run.workload.batches = dots.tiles();

  // The first tile's two pieces travel behind the two sorts.
  auto stripes = std::make_unique<Stripes>(context, plan, a, b);
  address_dots(launcher, plan, a.view(), b_places, list);
  const Array by_rank = sort_dots(
      launcher, list, {dots.rank_shift, dots.rank_shift + bits_below(plan.grid.size())}, returns);
  stripes->transfer();
  const comm::Shuffle shuffle = send_keys(launcher, context, list.a, dots.rank_shift);
  list.b = shuffle.forward(list.b);
  stripes->take(launcher);
  const Array by_tile = sort_dots(launcher, list, {dots.tile_shift, dots.rank_shift}, returns);
  stripes->transfer();

  DotResults results = compute_tiles(launcher, dots, *stripes, list, run);
  stripes.reset();
  list = {};
  if (returns) {
    for (Array* array : {&results.values, &results.absent}) {
      *array = unsorted(launcher, *array, by_tile);
      *array = shuffle.back(*array);
      *array = unsorted(launcher, *array, by_rank);
    }
  }
  return results;
}

/// A dot product has a key, a slot, a value and a flag, and two offsets if its result `returns`.
inline int dot_bytes(const DotRun& run, bool returns) {
  return (returns ? 4 : 2) * kOffsetBytes + value_width(run.kernels.type) + 1;
}

inline OperandSize size_of(const MatrixData& matrix) {
  return {matrix.shape.columns, matrix.entry_count};
}

/// Numbers a matrix's columns by their slots on all ranks, and translates lists of ids to those
/// numbers. Columns that aren't stored are spread over a few spare numbers.
template <class Launcher>
MatrixData renumbered(Launcher launcher, const MatrixData& matrix,
                      const std::vector<Array*>& lists) {
  constexpr Index kSpareNumbers = 4096;
  const std::vector<Index> firsts = matrix.ranks().offsets(matrix.local.slots());
  MatrixData dense = matrix;
  dense.shape.columns = firsts.back() + kSpareNumbers;
  dense.local.first_id = firsts[matrix.ranks().rank()];
  dense.local.ids = dense.local.hash = {};
  for (Array* ids : lists) {
    const Unique wanted = unique_keys(launcher, *ids, matrix.shape.columns);
    const comm::Shuffle shuffle(*matrix.context,
                                lower_bounds(launcher, wanted.keys, matrix.partition));
    const Array asked = shuffle.forward(wanted.keys);
    const Array numbers =
        tabulate(launcher, asked.size(), index_width(dense.shape.columns),
                 [first = dense.local.first_id, spare = firsts.back(), asked = asked.view(),
                  local = matrix.local.view()] LOCKSTEP_KERNEL(Index i) {
                   const Index slot = local.slot(asked[i]);
                   return slot < local.slots ? first + slot : spare + i % kSpareNumbers;
                 });
    *ids = gather(launcher, shuffle.back(numbers), wanted.inverse);
  }
  return dense;
}

template <class Launcher>
DotResults grid_dot_products(Launcher launcher, const MatrixData& a, const MatrixData* b,
                             DotList list, DotRun& run) {
  const comm::Context& context = *a.context;
  const auto with_dense_ids = [&](const MatrixData& matrix, const std::vector<Array*>& lists) {
    return size_of(matrix).is_dense() ? matrix : renumbered(launcher, matrix, lists);
  };
  const MatrixData left =
      b != nullptr ? with_dense_ids(a, {&list.a}) : with_dense_ids(a, {&list.a, &list.b});
  const MatrixData right = b != nullptr ? with_dense_ids(*b, {&list.b}) : left;

  const GridPlan plan(context.ranks().topology(), context.device().backend(), size_of(left),
                      size_of(right), run.options.sharing.batch_entries);
  const auto entry_bytes = [](const Csc& local) {
    return local.rows.width() + local.values.width();
  };
  require_room_on_grid(context, plan, size_of(left), size_of(right),
                       context.ranks().sum(list.size()),
                       {entry_bytes(left.local), entry_bytes(right.local), dot_bytes(run, true)});
  const DealtOperand dealt_a = deal_columns(launcher, plan, plan.a_bins, left);
  const DealtOperand dealt_b =
      b != nullptr ? deal_columns(launcher, plan, plan.b_bins, right) : dealt_a;
  return compute_on_grid(launcher, context, plan, dealt_a, dealt_b, {dealt_b.view()},
                         std::move(list), true, run);
}

template <class Launcher>
Array grid_dots_of_edges(Launcher launcher, const comm::Context& context, Coo edges,
                         OperandSize size, const ColumnWeights& degrees, DotRun& run) {
  const int rank = context.ranks().rank();
  const GridPlan plan(context.ranks().topology(), context.device().backend(), size, size,
                      run.options.sharing.batch_entries);
  const int width = edges.rows.width();
  require_room_on_grid(context, plan, size, size, size.entries,
                       {width, width, dot_bytes(run, false)});
  const DealtOperand dealt = deal_edges(launcher, context, plan, degrees, size.entries, edges);
  const KeptPlaces places{.are_own = true,
                          .own = {plan.grid.row_of(rank), plan.grid.column_of(rank), 0},
                          .first_id = dealt.part.first_id};
  return compute_on_grid(launcher, context, plan, dealt, dealt, places,
                         {edges.rows, std::exchange(edges.columns, {})}, false, run)
      .values;
}

template DotResults grid_dot_products(UnitLauncher, const MatrixData&, const MatrixData*, DotList,
                                      DotRun&);
template Array grid_dots_of_edges(UnitLauncher, const comm::Context&, Coo, OperandSize,
                                  const ColumnWeights&, DotRun&);

}  // namespace lockstep::sparse
