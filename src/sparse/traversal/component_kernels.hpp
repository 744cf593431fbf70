/// Connected components. Each method gives every own vertex a *root*, which is one vertex that
/// stands for its whole component.
#pragma once

#include <string>
#include <utility>

#include "lockstep/exec/trace.hpp"
#include "lockstep/random/stream.hpp"
#include "sparse/traversal/partition_kernels.hpp"
#include "sparse/traversal/relax_kernels.hpp"
#include "sparse/traversal/spmv_kernels.hpp"

namespace lockstep::sparse {

/// FastSV (Zhang, Azad and Hu, 2020), which needs a logarithmic number of rounds. Each vertex and
/// its parent hook onto the lowest grandparent of a neighbour, and paths are then halved.
template <class Launcher>
Array roots_of_undirected(Launcher launcher, const PartitionedData& graph,
                          const ShowProgress& progress) {
  const VertexGrid& grid = graph.grid;
  const Index count = grid.vertices();
  // The product gives 0 to a vertex without edges, so it takes the maximum of `count` less a
  // number.
  const BlockProduct product = prepare_product(launcher, graph, BuiltIn::max_plus);
  const Array parents = own_numbers(launcher, grid);
  Array grandparents = parents.clone();
  Routes to_parents = route(launcher, grid, parents.clone());
  for (Index round = 1, changed = 1; changed > 0; ++round) {
    const Word* old = grandparents.data<Word>();
    const Array best =
        combine_sources(launcher, product,
                        tabulate(launcher, grid.depth(), sizeof(Word),
                                 [count, old] LOCKSTEP_KERNEL(Index i) { return count - old[i]; }),
                        FoldMax{});
    const Array hooks = tabulate(launcher, grid.depth(), sizeof(Word),
                                 [count, old, best = best.data<Word>()] LOCKSTEP_KERNEL(Index i) {
                                   return count - best[i] < old[i] ? count - best[i] : old[i];
                                 });
    write_to_owners(launcher, to_parents, hooks, parents, Merge::min);
    merge_into(launcher, hooks, identity(launcher, grid.depth()), parents, Merge::min);
    to_parents = route(launcher, grid, parents.clone());
    const Array next = read_from_owners(launcher, to_parents, parents);
    changed = grid.ranks().sum(launcher.fold(
        grid.own(), FoldSum{},
        [old, next = next.view()] LOCKSTEP_KERNEL(Index i) { return next[i] != old[i]; }));
    grandparents = next;
    if (progress) {
      progress(
          {count - changed, count, "vertices unchanged", "round " + std::to_string(round), true});
    }
  }
  return grandparents;
}

/// For each own vertex, the lowest priority of the vertices from which the edges lead to it.
template <class Launcher>
Array spread_priorities(Launcher launcher, const VertexGrid& grid, Line from, const Coo& edges,
                        const Array& priorities, const std::function<void()>& show) {
  const Adjacency adjacency = make_adjacency(launcher, grid, from, edges);
  const Array lowest = priorities.clone();
  for (Relaxation state = start_relaxation(launcher, grid, adjacency, false, lowest, {});
       relax(launcher, state) > 0;) {
    show();
  }
  return lowest;
}

/// The edges that may lie within a component that is yet to be found.
template <class Launcher>
Coo undecided_edges(Launcher launcher, const VertexGrid& grid, const Coo& edges,
                    const Array& forward, const Array& backward) {
  const std::array of_sources{grid.expand(Line::column, forward),
                              grid.expand(Line::column, backward)};
  const std::array of_targets{grid.expand(Line::row, forward), grid.expand(Line::row, backward)};
  return gather(launcher, edges,
                offsets_where(launcher, edges.size(),
                              [sources = edges.rows.data(), targets = edges.columns.data(),
                               u_forward = of_sources[0].view(), u_backward = of_sources[1].view(),
                               v_forward = of_targets[0].view(),
                               v_backward = of_targets[1].view()] LOCKSTEP_KERNEL(Index e) {
                                const Index u = sources[e];
                                const Index v = targets[e];
                                return u_forward[u] == v_forward[v] &&
                                       u_backward[u] == v_backward[v] &&
                                       u_forward[u] != u_backward[u];
                              }));
}

/// Strong components (Alabandi, Sands, Biros and Burtscher, 2023). Priorities spread along the
/// edges and against them. A vertex that gets the same one both ways is in that vertex's component,
/// and an edge whose ends differ is in none. Random priorities make the passes logarithmically few.
template <class Launcher>
Array roots_of_directed(Launcher launcher, const PartitionedData& graph,
                        const ShowProgress& progress) {
  const VertexGrid& grid = graph.grid;
  const Word number_bits = (Word{1} << bits_below(grid.vertices())) - 1;
  const Array roots = own_numbers(launcher, grid);
  const Array priorities =
      tabulate(launcher, grid.depth(), sizeof(Word),
               [number_bits, key = random::make_key(0, "sparse.priorities"),
                numbers = roots.view()] LOCKSTEP_KERNEL(Index i) {
                 return (random::philox({numbers[i], 0}, key)[0] >> 1 & ~number_bits) | numbers[i];
               });
  const Csc& in = graph.in.lists;
  Coo edges{in.rows,
            tabulate(launcher, in.size(), kOffsetBytes,
                     [slots = in.slots(), starts = in.starts.view()] LOCKSTEP_KERNEL(Index p) {
                       return starts.lower_bound(0, slots, p + 1) - 1;
                     }),
            in.values};
  for (Index left = graph.arcs; left > 0; left = grid.ranks().sum(edges.size())) {
    const auto show = [&] {
      if (progress) {
        progress({graph.arcs - left, graph.arcs, "edges decided", "", true});
      }
    };
    const Array forward =
        spread_priorities(launcher, grid, Line::column, reversed(edges), priorities, show);
    const Array backward = spread_priorities(launcher, grid, Line::row, edges, priorities, show);
    // A vertex that has lost its edges gets its own priority, and must keep the root that it has.
    launcher.for_each_uneven(
        grid.own(), [number_bits, own = priorities.view(), forward = forward.view(),
                     backward = backward.view(), roots = roots.view()] LOCKSTEP_KERNEL(Index i) {
          if (forward[i] == backward[i] && forward[i] != own[i]) {
            roots.set(i, forward[i] & number_bits);
          }
        });
    edges = undecided_edges(launcher, grid, edges, forward, backward);
  }
  return roots;
}

template <class Launcher>
Components find_components(Launcher launcher, const PartitionedData& graph,
                           const ShowProgress& progress) {
  const exec::TraceRange range("sparse.components");
  const VertexGrid& grid = graph.grid;
  const Array roots = graph.kind.directed || graph.arcs == 0
                          ? roots_of_directed(launcher, graph, progress)
                          : roots_of_undirected(launcher, graph, progress);
  const Routes to_roots = route(launcher, grid, roots.slice(0, grid.own()));
  const Array lowest = filled(launcher, grid.depth(), sizeof(Word), kNoValue);
  const Array sizes = filled(launcher, grid.depth(), sizeof(Word), 0);
  write_to_owners(launcher, to_roots, own_numbers(launcher, grid), lowest, Merge::min);
  write_to_owners(launcher, to_roots, Array::constant(grid.own(), 1), sizes, Merge::sum);
  const Numbering labels = number_keys(
      launcher, grid.context(), read_from_owners(launcher, to_roots, lowest), grid.vertices());
  const Array own_roots =
      offsets_where(launcher, grid.own(),
                    [sizes = sizes.view()] LOCKSTEP_KERNEL(Index i) { return sizes[i] > 0; });
  return {vector_of_vertices(launcher, graph, Type::int64, identity(launcher, grid.own()),
                             labels.numbers),
          assemble_vector(launcher, grid.context(), labels.count, Type::int64,
                          gather(launcher, labels.numbers, own_roots),
                          gather(launcher, sizes, own_roots))};
}

template Components find_components(UnitLauncher, const PartitionedData&, const ShowProgress&);

}  // namespace lockstep::sparse
