/// Counts the vertices' degrees from a graph's lower triangle, without mirroring it.
#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include "lockstep/exec/atomic.hpp"
#include "sparse/graph/degrees.hpp"
#include "sparse/graph/edge_kernels.hpp"
#include "sparse/grid/deal.hpp"

namespace lockstep::sparse {

struct DegreeCounts {
  /// Edge e has the degrees `degrees[of_rows[e]]` and `degrees[of_columns[e]]` at its ends.
  Array degrees;
  Array of_rows;
  Array of_columns;
  /// This rank's share of the vertices, some of which may have no edges.
  ColumnWeights own;
};

/// Counts in a table of all vertices, which the ranks then add up.
template <class Launcher>
DegreeCounts count_in_table(Launcher launcher, const MatrixData& lower, const Coo& edges) {
  const comm::Communicator& ranks = lower.ranks();
  const Index order = lower.shape.rows;
  const Array degrees = filled(launcher, 2 * table_words(order), kOffsetBytes, 0);
  launcher.for_each_uneven(
      edges.size(), [degrees = degrees.data(), rows = edges.rows.view()] LOCKSTEP_KERNEL(Index e) {
        exec::atomic_add(degrees[rows[e]], 1);
      });
  launcher.for_each_uneven(lower.local.slots(),
                           [degrees = degrees.data(), local = lower.local.view()] LOCKSTEP_KERNEL(
                               Index slot) { degrees[local.id(slot)] += local.length(slot); });
  lower.context->sum_in_place({degrees.data<Word>(), table_words(order)});
  const Index first = share(order, ranks.rank(), ranks.size());
  const Index end = share(order, ranks.rank() + 1, ranks.size());
  return {degrees,
          edges.rows,
          edges.columns,
          {tabulate(launcher, end - first, index_width(order),
                    [first] LOCKSTEP_KERNEL(Index i) { return first + i; }),
           degrees.slice(first, end)}};
}

/// Sums amounts, each into the element of the result that `groups` names.
template <class Counter, class Launcher, class Kernel>
Array sum_groups(Launcher launcher, const Unique& groups, const Kernel& amount) {
  Array sums = filled(launcher, groups.keys.size(), sizeof(Counter), 0);
  launcher.for_each_uneven(
      groups.inverse.size(),
      [amount, sums = sums.data<Counter>(), group = groups.inverse.data()] LOCKSTEP_KERNEL(
          Index i) { exec::atomic_add(sums[group[i]], static_cast<Counter>(amount(i))); });
  return sums;
}

/// Each rank counts the ends of its own edges, and sends each vertex's count to the vertex's home,
/// which replies with the total. No array grows with the number of vertices.
template <class Launcher>
DegreeCounts count_at_homes(Launcher launcher, const MatrixData& lower, const Coo& edges) {
  const Bins homes = homes_of_vertices(lower.shape.rows, lower.ranks().size());
  const Index bound = homes.count * homes.depth;
  const CscView local = lower.local.view();
  const Array slots = offsets_where(
      launcher, local.slots, [local] LOCKSTEP_KERNEL(Index s) { return local.length(s) > 0; });
  // The ends are each edge's row, and then each column for all its edges at once.
  const Index size = edges.size();
  const Unique ends = unique_keys(
      launcher,
      tabulate(launcher, size + slots.size(), index_width(bound),
               [=, rows = edges.rows.view(), slots = slots.data()] LOCKSTEP_KERNEL(Index i) {
                 const Index id = i < size ? rows[i] : local.id(slots[i - size]);
                 return homes.bin_of(id) * homes.depth + homes.level_of(id);
               }),
      bound);
  const Array counts =
      sum_groups<Offset>(launcher, ends, [=, slots = slots.data()] LOCKSTEP_KERNEL(Index i) {
        return i < size ? 1 : local.length(slots[i - size]);
      });

  std::vector<Index> first_keys(homes.count + 1);
  for (Index home = 0; home < first_keys.size(); ++home) {
    first_keys[home] = home * homes.depth;
  }
  const comm::Shuffle shuffle(*lower.context, lower_bounds(launcher, ends.keys, first_keys));
  const Unique own = unique_keys(launcher, shuffle.forward(ends.keys), bound);
  const Array received = shuffle.forward(counts);
  const Array totals = sum_groups<Word>(
      launcher, own, [counts = received.data()] LOCKSTEP_KERNEL(Index i) { return counts[i]; });
  // A reply only orders the ends of an edge, so it may saturate.
  const Array replies = tabulate(
      launcher, received.size(), kOffsetBytes,
      [totals = totals.data<Word>(), vertex = own.inverse.data()] LOCKSTEP_KERNEL(Index i) {
        return totals[vertex[i]] >> 32 == 0 ? totals[vertex[i]] : ~Word{0};
      });

  const Array of_slots(*launcher.device, local.slots, kOffsetBytes);
  scatter(launcher, ends.inverse.slice(size, ends.inverse.size()), slots, of_slots);
  return {shuffle.back(replies),
          ends.inverse.slice(0, size),
          tabulate(launcher, size, kOffsetBytes,
                   [local, of_slots = of_slots.data(), ids = edges.columns.view()] LOCKSTEP_KERNEL(
                       Index e) { return of_slots[local.slot(ids[e])]; }),
          {tabulate(launcher, own.keys.size(), index_width(lower.shape.rows),
                    [homes, keys = own.keys.view()] LOCKSTEP_KERNEL(Index i) {
                      return homes.id_at(keys[i] / homes.depth, keys[i] % homes.depth);
                    }),
           totals}};
}

/// `edges` are this rank's entries of `lower`.
template <class Launcher>
DegreeCounts count_degrees(Launcher launcher, const MatrixData& lower, const Coo& edges) {
  return fits_degree_table(lower.shape.rows, lower.entry_count, lower.ranks().size())
             ? count_in_table(launcher, lower, edges)
             : count_at_homes(launcher, lower, edges);
}

template <class Launcher>
Matrix vertex_degrees(Launcher launcher, const Matrix& lower) {
  const ColumnWeights own =
      count_degrees(launcher, lower.data(), expand(launcher, lower.data())).own;
  const Array with_edges = offsets_where(
      launcher, own.ids.size(),
      [degrees = own.weights.view()] LOCKSTEP_KERNEL(Index i) { return degrees[i] > 0; });
  Coo degrees{filled(launcher, with_edges.size(), index_width(1), 0),
              gather(launcher, own.ids, with_edges),
              concatenate(launcher, {gather(launcher, own.weights, with_edges)}, sizeof(Index))};
  return assemble(launcher, lower.context(), std::move(degrees), {1, lower.shape().columns},
                  Type::int64, Assembly::presorted);
}

template Matrix vertex_degrees(UnitLauncher, const Matrix&);

}  // namespace lockstep::sparse
