/// Shortest paths by the Bellman-Ford method. A vertex's *parent* is the vertex before it on its
/// best path so far. The parents form a cycle only if that cycle is negative, and sooner or later
/// they do if the source reaches one.
#pragma once

#include <algorithm>
#include <bit>
#include <limits>
#include <string>
#include <vector>

#include "lockstep/exec/trace.hpp"
#include "sparse/traversal/relax_kernels.hpp"

namespace lockstep::sparse {

/// The lowest of the vertices in all ranks' lists for which `holds(i)`, if there is any.
template <class Launcher, class Kernel>
std::optional<Index> lowest_vertex(Launcher launcher, const VertexGrid& grid, const Array& vertices,
                                   const Kernel& holds) {
  const Index count = grid.vertices();
  const Index above = grid.ranks().max_whole(
      launcher.fold(vertices.size(), FoldMax{},
                    [count, holds, vertices = vertices.view()] LOCKSTEP_KERNEL(Index i) {
                      return holds(i) ? count - vertices[i] : 0;
                    }));
  return above > 0 ? std::optional(count - above) : std::nullopt;
}

/// The indices of the vertices from `first` to `last`, which the parents lead back along.
inline std::vector<Index> path_between(const PartitionedData& graph, const Array& parents,
                                       Index first, Index last) {
  std::vector<Index> path{graph.index_of(last)};
  for (Index vertex = last; vertex != first;) {
    vertex = graph.grid.value_at(parents, vertex);
    path.push_back(graph.index_of(vertex));
  }
  std::ranges::reverse(path);
  return path;
}

[[noreturn]] inline void refuse_cycle(const PartitionedData& graph, std::vector<Index> indices) {
  throw NegativeCycle(std::move(indices), graph.kind.directed,
                      [](Index index) { return std::to_string(index); });
}

/// Follows the parents by pointer jumping, as far as there are vertices. Each vertex then has come
/// to a cycle, or to a vertex that is its own parent.
template <class Launcher>
void refuse_cycle_of_parents(Launcher launcher, const PartitionedData& graph,
                             const Array& parents) {
  const VertexGrid& grid = graph.grid;
  Array ancestors = parents;
  for (int jump = 0; jump < bits_below(grid.vertices()); ++jump) {
    ancestors = read_from_owners(launcher, route(launcher, grid, ancestors), ancestors);
  }
  const Array next = read_from_owners(launcher, route(launcher, grid, ancestors), parents);
  if (const auto first =
          lowest_vertex(launcher, grid, ancestors,
                        [ancestors = ancestors.view(), next = next.view()] LOCKSTEP_KERNEL(
                            Index i) { return next[i] != ancestors[i]; })) {
    refuse_cycle(graph, path_between(graph, parents, *first, grid.value_at(parents, *first)));
  }
}

template <class Launcher>
void refuse_negative_loop(Launcher launcher, const PartitionedData& graph, const Array& distances) {
  const Array found =
      read_from_owners(launcher, route(launcher, graph.grid, graph.negative_loops), distances);
  if (const auto vertex = lowest_vertex(
          launcher, graph.grid, graph.negative_loops,
          [found = found.view()] LOCKSTEP_KERNEL(Index i) { return found[i] != kNoValue; })) {
    refuse_cycle(graph, {graph.index_of(*vertex)});
  }
}

template <class Launcher>
ShortestPaths bellman_ford(Launcher launcher, const PartitionedData& graph, Index source,
                           std::optional<Index> target, const ShowProgress& progress) {
  const exec::TraceRange range("sparse.paths");
  // Looking for a cycle costs many rounds' time, so it is done at powers of two from this one on.
  constexpr Offset kFirstCheckedRound = 16;
  const VertexGrid& grid = graph.grid;
  const Array distances = tabulate(
      launcher, grid.depth(), sizeof(Word),
      [own = grid.owns(source) ? grid.places().bins.level_of(source) : kNoValue] LOCKSTEP_KERNEL(
          Index local) { return local == own ? ordered_bits(0) : kNoValue; });
  const Array parents =
      target || graph.has_negative_lengths ? own_numbers(launcher, grid) : Array();
  Relaxation state = start_relaxation(launcher, grid, graph.out, true, distances, parents);
  for (Index lowered = relax(launcher, state); lowered > 0; lowered = relax(launcher, state)) {
    if (progress) {
      progress({state.round, std::max<Index>(grid.vertices(), state.round), "rounds",
                std::to_string(lowered) + " distances fell", true});
    }
    if (graph.has_negative_lengths && state.round >= kFirstCheckedRound &&
        std::has_single_bit(state.round)) {
      refuse_cycle_of_parents(launcher, graph, parents);
    }
  }
  if (graph.has_negative_lengths) {
    refuse_cycle_of_parents(launcher, graph, parents);
    refuse_negative_loop(launcher, graph, distances);
  }

  const Word* keys = distances.data<Word>();
  const Array reached = offsets_where(launcher, grid.own(), [keys] LOCKSTEP_KERNEL(Index local) {
    return keys[local] != kNoValue;
  });
  ShortestPaths result{
      vector_of_vertices(launcher, graph, Type::fp64, reached,
                         tabulate(launcher, reached.size(), sizeof(double),
                                  [keys, reached = reached.data()] LOCKSTEP_KERNEL(Index i) {
                                    return detail::to_bits(from_ordered_bits(keys[reached[i]]));
                                  }))};
  if (target) {
    if (const Word key = grid.value_at(distances, *target); key != kNoValue) {
      result.path = path_between(graph, parents, source, *target);
      result.path_length = from_ordered_bits(key);
    }
  }
  return result;
}

template ShortestPaths bellman_ford(UnitLauncher, const PartitionedData&, Index,
                                    std::optional<Index>, const ShowProgress&);

}  // namespace lockstep::sparse
