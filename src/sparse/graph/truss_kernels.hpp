/// The k-truss by peeling: each round removes the frontier, which is the edges whose support is too
/// low, and decrements the supports of the edges that shared a triangle with them.
///
/// A round costs what the frontier's neighbourhoods cost, whatever the graph's size. An edge is
/// stored in the columns of both its ends. The owner of u finds the triangles (u, v, w) of each
/// frontier edge (u, v), counts them as lost to its own entries (u, w), and tells the owner of w.
#pragma once

#include <cstdint>

#include "lockstep/exec/atomic.hpp"
#include "lockstep/exec/trace.hpp"
#include "sparse/graph/edge_kernels.hpp"
#include "sparse/product/fetch.hpp"

namespace lockstep::sparse {

enum EdgeState : std::uint8_t { kAlive, kInFrontier, kRemoved };

/// A list of entries' offsets to which kernels append. Its order may vary, and no result depends on
/// it.
struct OffsetQueue {
  Offset* offsets;
  Offset* size;

  LOCKSTEP_HD void append(Index p) const {
    offsets[exec::atomic_add(*size, 1)] = static_cast<Offset>(p);
  }
};

/// What the kernels see of a graph that is being peeled.
struct PeelState {
  CscView local;  ///< The adjacency matrix, with each entry's `EdgeState` as its value.
  View vertices;  ///< Each entry's column.
  Offset* supports;
  Offset* losses;        ///< The triangles that each entry has lost in this round.
  OffsetQueue affected;  ///< The entries that have losses.
  OffsetQueue frontier;  ///< The frontiers of all the rounds so far, in turn.
  Index min_support;

  /// Finds the triangles (u, v, w) of the frontier edge at offset p, and counts each as a loss of
  /// the entry (u, w). `other` holds the column of v. The shorter column is divided among `lanes`
  /// threads, each of which searches the longer column for its rows.
  LOCKSTEP_HD void find_lost_triangles(Index p, const CscView& other, Index other_slot, Index lane,
                                       Index lanes) const {
    const Index u = vertices[p];
    const Index slot = local.slot(u);
    const bool local_is_shorter = local.length(slot) <= other.length(other_slot);
    const Offset* ends = local_is_shorter ? local.starts + slot : other.starts + other_slot;
    for (Index q = ends[0] + lane; q < ends[1]; q += lanes) {
      if ((local_is_shorter ? local.values[q] : other.values[q]) == kRemoved) {
        continue;
      }
      const Index uw = local_is_shorter ? q : local.find(slot, other.rows[q]);
      const Index vw = local_is_shorter ? other.find(other_slot, local.rows[q]) : q;
      if (uw == detail::kNotFound || vw == detail::kNotFound || local.values[uw] != kAlive) {
        continue;
      }
      // If (v, w) is in the frontier too, the owner of w finds the same triangle. Only the vertex
      // with the smaller id counts it.
      const bool counts =
          other.values[vw] == kAlive || (other.values[vw] == kInFrontier && u < local.rows[uw]);
      if (counts && exec::atomic_add(losses[uw], 1) == 0) {
        affected.append(uw);
      }
    }
  }

  /// Lowers an entry's support, and moves the entry to the frontier if too little is left. No two
  /// threads of a launch may have the same p.
  LOCKSTEP_HD void decrement(Index p, Index loss) const {
    supports[p] -= static_cast<Offset>(loss);
    if (supports[p] < min_support && local.values[p] == kAlive) {
      local.values.set(p, kInFrontier);
      frontier.append(p);
    }
  }
};

/// A warp takes each edge of the frontier.
template <class Launcher>
void count_lost_triangles(Launcher launcher, const PeelState& state, const Array& frontier,
                          const Csc& other, const Array& other_ids) {
  launcher.for_each_uneven(Index{frontier.size()} * Launcher::kWarpLanes,
                           [state, offsets = frontier.data(), other = other.view(),
                            ids = other_ids.view()] LOCKSTEP_KERNEL(Index i) {
                             const Index e = i / Launcher::kWarpLanes;
                             state.find_lost_triangles(offsets[e], other, other.slot(ids[e]),
                                                       i % Launcher::kWarpLanes,
                                                       Launcher::kWarpLanes);
                           });
}

/// Subtracts the losses from the affected entries (u, w), and from their mirror images (w, u).
template <class Launcher>
void apply_losses(Launcher launcher, const PeelState& state, const MatrixData& graph,
                  const Array& affected) {
  const int width = graph.local.rows.width();
  exec::Device& device = *launcher.device;
  Coo mirrors{Array(device, affected.size(), width), Array(device, affected.size(), width),
              Array(device, affected.size(), kOffsetBytes)};
  launcher.for_each_uneven(
      affected.size(),
      [state, offsets = affected.data(), rows = mirrors.rows.view(),
       columns = mirrors.columns.view(), losses = mirrors.values.view()] LOCKSTEP_KERNEL(Index i) {
        const Offset p = offsets[i];
        rows.set(i, state.vertices[p]);
        columns.set(i, state.local.rows[p]);
        losses.set(i, state.losses[p]);
        state.decrement(p, state.losses[p]);
        state.losses[p] = 0;
      });
  if (graph.ranks().size() > 1) {
    send_to_owners(launcher, graph, mirrors);
  }
  launcher.for_each_uneven(
      mirrors.size(), [state, rows = mirrors.rows.view(), columns = mirrors.columns.view(),
                       losses = mirrors.values.view()] LOCKSTEP_KERNEL(Index i) {
        state.decrement(state.local.find(state.local.slot(columns[i]), rows[i]), losses[i]);
      });
}

/// A round looks at each frontier edge from both ends, by binary search. When more than a sixteenth
/// of the edges leave at once, it is quicker to compute the remaining supports afresh.
inline bool is_incremental_cheaper(Index frontier, Index entries) {
  constexpr Index kEntriesPerFrontierEntry = 16;
  return frontier <= entries / kEntriesPerFrontierEntry;
}

/// Peels in rounds for as long as the frontier is small. The supports in the result are exact.
template <class Launcher>
Matrix peel_incrementally(Launcher launcher, const Matrix& matrix, Index min_support,
                          const Peeling& peeling) {
  const comm::Communicator& ranks = matrix.data().ranks();
  Coo entries = expand(launcher, matrix.data());
  const Index size = entries.size();
  entries.values = concatenate(launcher, {entries.values}, kOffsetBytes);
  MatrixData graph = matrix.data();
  graph.local.values = filled(launcher, size, 1, kAlive);
  const Array losses = filled(launcher, size, kOffsetBytes, 0);
  const Array affected(*launcher.device, size, kOffsetBytes);
  const Array frontiers(*launcher.device, size, kOffsetBytes);
  const Array queue_sizes = filled(launcher, 2, kOffsetBytes, 0);
  const PeelState state{graph.local.view(),
                        entries.columns.view(),
                        entries.values.data(),
                        losses.data(),
                        {affected.data(), queue_sizes.data()},
                        {frontiers.data(), queue_sizes.data() + 1},
                        min_support};
  launcher.for_each_uneven(size, [state] LOCKSTEP_KERNEL(Index p) { state.decrement(p, 0); });

  for (Index removed = 0, remaining = matrix.entry_count();;) {
    const Array frontier = frontiers.slice(removed, queue_sizes.at(1));
    const Index frontier_size = ranks.sum(frontier.size());
    if (frontier_size == 0 || !is_incremental_cheaper(frontier_size, remaining)) {
      break;
    }
    const Array far_ends = gather(launcher, entries.rows, frontier);
    if (ranks.size() == 1) {
      count_lost_triangles(launcher, state, frontier, graph.local, far_ends);
    } else {
      const Rounds rounds = plan_rounds(
          launcher, ranks, plan_batches(launcher, graph, far_ends, peeling.sharing.batch_entries));
      for (Index round = 0; round < rounds.count(); ++round) {
        const Array offsets = rounds.items(round);
        const FetchedColumns far =
            fetch_columns(launcher, graph, gather(launcher, far_ends, offsets));
        count_lost_triangles(launcher, state, gather(launcher, frontier, offsets), far.columns,
                             far.ids);
      }
    }
    scatter(launcher, Array::constant(frontier.size(), kRemoved), frontier, graph.local.values);
    apply_losses(launcher, state, graph, affected.slice(0, queue_sizes.at(0)));
    launcher.for_each_uneven(1, [state] LOCKSTEP_KERNEL(Index) { *state.affected.size = 0; });
    removed += frontier.size();
    remaining -= frontier_size;
    peeling.shows_edges_left(remaining / 2);
  }
  const Array kept = offsets_where(launcher, size, [state] LOCKSTEP_KERNEL(Index p) {
    return state.local.values[p] != kRemoved;
  });
  return make_matrix(launcher, graph, Type::int32, gather(launcher, entries, kept));
}

template <class Launcher>
Matrix peel(Launcher launcher, Matrix supports, Index min_support, const Peeling& peeling) {
  const exec::TraceRange range("sparse.peel");
  while (true) {
    const Csc& local = supports.data().local;
    const Array strong = offsets_where(launcher, local.size(),
                                       [min_support, values = local.values.view()] LOCKSTEP_KERNEL(
                                           Index p) { return values[p] >= min_support; });
    const Index weak = supports.data().ranks().sum(local.size() - strong.size());
    if (weak == 0) {
      return supports;
    }
    if (is_incremental_cheaper(weak, supports.entry_count())) {
      supports = peel_incrementally(launcher, supports, min_support, peeling);
    } else {
      supports = make_matrix(launcher, supports.data(), Type::int32,
                             gather(launcher, expand(launcher, supports.data()), strong));
      const Index edges = supports.entry_count() / 2;
      const ProductOptions options{
          .sharing = peeling.sharing,
          .progress = [&](const io::Progress&) { peeling.shows_edges_left(edges); }};
      supports = edges > 0 ? edge_supports(launcher, supports, options) : supports;
    }
  }
}

template Matrix peel(UnitLauncher, Matrix, Index, const Peeling&);

}  // namespace lockstep::sparse
