/// Lowers the vertices' values along the edges until none changes. Each round is a product of the
/// frontier and the block, over min-plus for distances or over min-second for labels. A round reads
/// only the values from before it, so its result depends on neither threads nor ranks.
#pragma once

#include "sparse/matrix/operators.hpp"
#include "sparse/traversal/frontier_kernels.hpp"

namespace lockstep::sparse {

inline constexpr Word kNoValue = ~Word{0};

/// What a kernel sees of `Minima` in one round.
struct MinimaView {
  Word* values;
  Word* parents;
  Offset* rounds;
  Appender append;
  Offset round;

  LOCKSTEP_HD void offer(Index i, Word value) const {
    if (exec::atomic_lower(values[i], value) && exec::atomic_exchange(rounds[i], round) != round) {
      append(i);
      if (parents != nullptr) {
        parents[i] = kNoValue;
      }
    }
  }

  /// After all of a round's offers, takes the lowest vertex that made the best as the parent.
  LOCKSTEP_HD void credit(Index i, Word value, Index parent) const {
    if (rounds[i] == round && values[i] == value) {
      exec::atomic_lower(parents[i], parent);
    }
  }
};

/// The lowest value that each of some vertices has been offered.
struct Minima {
  Array values;
  Array parents;  ///< The vertex that offered it. The array is empty if that isn't wanted.
  Array rounds;   ///< The last round that lowered it.
  GrowingList lowered;

  [[nodiscard]] MinimaView view(Offset round) const {
    return {values.data<Word>(), parents.data<Word>(), rounds.data(), lowered.appender(), round};
  }
};

template <class Launcher>
Minima make_minima(Launcher launcher, const Array& values, const Array& parents) {
  return {values,
          parents,
          filled(launcher, values.size(), kOffsetBytes, 0),
          {*launcher.device, values.size()}};
}

struct Relaxation {
  const VertexGrid* grid;
  const Adjacency* edges;
  bool adds_lengths;  ///< If so, the values are the `ordered_bits` of distances.
  Minima own;
  Minima block;    ///< What the block has sent to the owners. With one rank, it is `own`.
  Array numbers;   ///< Those of the own vertices, if parents are wanted.
  Array frontier;  ///< The own vertices that the last round lowered.
  Offset round = 0;
};

/// `values` and `parents` are the own vertices', and change in place. The parents may be empty.
template <class Launcher>
Relaxation start_relaxation(Launcher launcher, const VertexGrid& grid, const Adjacency& edges,
                            bool adds_lengths, const Array& values, const Array& parents) {
  const Minima own = make_minima(launcher, values, parents);
  Relaxation state{&grid, &edges, adds_lengths, own, own};
  if (const Line to = other_line(edges.from); grid.ranks_in(to) > 1) {
    state.block = make_minima(
        launcher, filled(launcher, grid.span(to), sizeof(Word), kNoValue),
        parents.empty() ? Array() : Array(*launcher.device, grid.span(to), sizeof(Word)));
  }
  state.numbers = parents.empty() ? Array() : own_numbers(launcher, grid);
  state.frontier = offsets_where(
      launcher, grid.own(),
      [values = values.data<Word>()] LOCKSTEP_KERNEL(Index i) { return values[i] != kNoValue; });
  return state;
}

/// Offers the frontier's values along the block's edges.
template <class Launcher>
void relax_block(Launcher launcher, Relaxation& state) {
  const VertexGrid& grid = *state.grid;
  const Line from = state.edges->from;
  const Csc& lists = state.edges->lists;
  const Array slots = expand_frontier(launcher, grid, from, state.frontier);
  const Array values = grid.expand(from, gather(launcher, state.own.values, state.frontier));
  const auto offer = [adds = state.adds_lengths, values = values.data<Word>(),
                      lengths = lists.values.view()] LOCKSTEP_KERNEL(Index i, Index p) {
    return adds ? ordered_bits(from_ordered_bits(values[i]) + detail::from_bits<double>(lengths[p]))
                : values[i];
  };
  clear(launcher, state.block.lowered);
  const MinimaView block = state.block.view(state.round);
  const Offset* ends = lists.rows.data();
  for_each_edge(launcher, lists, slots, [block, ends, offer] LOCKSTEP_KERNEL(Index i, Index p) {
    block.offer(ends[p], offer(i, p));
  });
  if (!state.numbers.empty()) {
    const Array numbers = grid.expand(from, gather(launcher, state.numbers, state.frontier));
    for_each_edge(launcher, lists, slots,
                  [block, ends, offer, numbers = numbers.view()] LOCKSTEP_KERNEL(Index i, Index p) {
                    block.credit(ends[p], offer(i, p), numbers[i]);
                  });
  }
}

/// Sends the values that the block has lowered to their owners.
template <class Launcher>
void relax_owners(Launcher launcher, Relaxation& state) {
  const FoldedList list = fold_frontier(launcher, *state.grid, other_line(state.edges->from),
                                        state.block.lowered.contents());
  const Array values = list.shuffle.forward(gather(launcher, state.block.values, list.sent));
  clear(launcher, state.own.lowered);
  const MinimaView own = state.own.view(state.round);
  const Offset* locals = list.locals.data();
  launcher.for_each_uneven(values.size(), [own, locals, values = values.view()] LOCKSTEP_KERNEL(
                                              Index i) { own.offer(locals[i], values[i]); });
  if (!state.numbers.empty()) {
    const Array parents = list.shuffle.forward(gather(launcher, state.block.parents, list.sent));
    launcher.for_each_uneven(values.size(), [own, locals, values = values.view(),
                                             parents = parents.view()] LOCKSTEP_KERNEL(Index i) {
      own.credit(locals[i], values[i], parents[i]);
    });
  }
}

/// Runs one round, and returns the number of vertices that it has lowered on all ranks.
template <class Launcher>
Index relax(Launcher launcher, Relaxation& state) {
  ++state.round;
  relax_block(launcher, state);
  const bool is_alone = state.grid->ranks_in(other_line(state.edges->from)) == 1;
  if (!is_alone) {
    relax_owners(launcher, state);
  }
  state.frontier = (is_alone ? state.block : state.own).lowered.contents().clone();
  return state.grid->ranks().sum(state.frontier.size());
}

}  // namespace lockstep::sparse
