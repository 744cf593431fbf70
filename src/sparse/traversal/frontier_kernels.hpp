/// The steps on a *frontier*, the list of the vertices that a traversal has just changed. A step
/// costs as much as the frontier's edges, whatever the size of the graph.
#pragma once

#include <algorithm>
#include <vector>

#include "sparse/traversal/vertex_kernels.hpp"

namespace lockstep::sparse {

/// What a kernel sees of a list that its threads append to, in no order.
struct Appender {
  Offset* items;
  Offset* count;

  LOCKSTEP_HD void operator()(Index item) const {
    items[exec::atomic_add(*count, 1)] = static_cast<Offset>(item);
  }
};

struct GrowingList {
  Array items;
  Array count;  ///< One element, on the device.

  GrowingList(exec::Device& device, Index capacity) : items(device, capacity, kOffsetBytes) {}

  [[nodiscard]] Appender appender() const { return {items.data(), count.data()}; }
  /// The items so far. The call waits for the device.
  [[nodiscard]] Array contents() const { return items.slice(0, count.at(0)); }
};

template <class Launcher>
void clear(Launcher launcher, GrowingList& list) {
  list.count = filled(launcher, 1, kOffsetBytes, 0);
}

/// The threads that stride over items whose number is on the device, and is at most `bound`. The
/// GPU gets enough to fill it, so that the host needn't wait for the number.
template <class Launcher>
Index workers_for(const Array& count, Index bound, Index items_per_worker = 1) {
  constexpr Index kGpuThreads = 1 << 18;
  return Launcher::kWarpLanes > 1 ? std::min(bound, kGpuThreads)
                                  : exec::ceil_div(count.at(0), items_per_worker);
}

/// Calls `kernel(i, p)` for each entry p of the column in slot `slots[i]`. The entries are shared
/// out equally, by a search in the prefix sums of the columns' lengths.
template <class Launcher, class Kernel>
void for_each_edge(Launcher launcher, const Csc& lists, const Array& slots, const Kernel& kernel) {
  constexpr Index kRun = Launcher::kWarpLanes > 1 ? 1 : 16;
  const Index size = slots.size();
  const Offset* starts = lists.starts.data();
  const Array before = prefix_sums(launcher, size, kOffsetBytes,
                                   [starts, slots = slots.data()] LOCKSTEP_KERNEL(Index i) {
                                     return starts[slots[i] + 1] - starts[slots[i]];
                                   });
  const Index workers = workers_for<Launcher>(before.slice(size, size + 1), lists.size(), kRun);
  launcher.for_each_uneven(workers, [workers, size, starts, kernel, slots = slots.data(),
                                     before = before.view()] LOCKSTEP_KERNEL(Index worker) {
    const Index total = before[size];
    for (Index first = worker * kRun; first < total; first += workers * kRun) {
      Index i = before.lower_bound(0, size, first + 1) - 1;
      for (Index edge = first; edge < first + kRun && edge < total; ++edge) {
        while (kRun > 1 && edge >= before[i + 1]) {
          ++i;
        }
        kernel(i, starts[slots[i]] + (edge - before[i]));
      }
    }
  });
}

/// The frontiers of a line's ranks, as offsets in the line.
template <class Launcher>
Array expand_frontier(Launcher launcher, const VertexGrid& grid, Line line, const Array& locals) {
  if (grid.ranks_in(line) == 1) {
    return locals;
  }
  return grid.expand(
      line, tabulate(launcher, locals.size(), kOffsetBytes,
                     [first = grid.first_offset(line), locals = locals.data()] LOCKSTEP_KERNEL(
                         Index i) { return first + locals[i]; }));
}

/// A list of offsets in a line that has been sent to its owners.
struct FoldedList {
  Array sent;  ///< The offsets, in the order in which the shuffle takes what goes with them.
  comm::Shuffle shuffle;
  Array locals;  ///< What has arrived, perhaps with repeats.
};

template <class Launcher>
FoldedList fold_frontier(Launcher launcher, const VertexGrid& grid, Line line, Array offsets) {
  const Index depth = grid.depth();
  sort_with_permutation(launcher, offsets, grid.span(line));
  std::vector<Index> first_offsets(grid.ranks_in(line) + 1);
  for (Index part = 0; part < first_offsets.size(); ++part) {
    first_offsets[part] = part * depth;
  }
  const comm::Shuffle shuffle =
      grid.to_owners(line, lower_bounds(launcher, offsets, first_offsets));
  return {offsets, shuffle,
          shuffle.forward(tabulate(launcher, offsets.size(), kOffsetBytes,
                                   [depth, offsets = offsets.data()] LOCKSTEP_KERNEL(Index i) {
                                     return offsets[i] % depth;
                                   }))};
}

}  // namespace lockstep::sparse
