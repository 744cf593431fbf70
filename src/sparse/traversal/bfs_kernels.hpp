/// Direction-optimizing breadth-first search. A level is found by *pushing* along the frontier's
/// edges, or by *pulling*: each unvisited vertex looks for a visited one among its sources, and
/// stops at the first. On the GPU, a level makes the host wait only once, and on graphs of small
/// diameter the time goes to the one or two large pulls.
#pragma once

#include <array>
#include <string>

#include "lockstep/exec/trace.hpp"
#include "lockstep/sparse/kernels/row_bitmap.hpp"
#include "sparse/traversal/frontier_kernels.hpp"

namespace lockstep::sparse {

LOCKSTEP_HD Offset bit_in_word(Index offset) { return 1U << offset % kWordBits; }

LOCKSTEP_HD bool has_bit(const Offset* bitmap, Index offset) {
  return (bitmap[offset / kWordBits] & bit_in_word(offset)) != 0;
}

/// Sets a bit, and returns whether this call was the one that did.
LOCKSTEP_HD bool claim_bit(Offset* bitmap, Index offset) {
  Offset& word = bitmap[offset / kWordBits];
  return (exec::atomic_load(word) & bit_in_word(offset)) == 0 &&
         (exec::atomic_or(word, bit_in_word(offset)) & bit_in_word(offset)) == 0;
}

/// Stores bit i for the i-th call of a kernel. A warp makes a word's calls, or one CPU thread.
LOCKSTEP_HD void store_bit(Offset* bitmap, Index i, bool bit) {
#ifdef __CUDA_ARCH__
  const Offset word = __ballot_sync(exec::kWholeWarp, bit);
  if (i % kWordBits == 0) {
    bitmap[i / kWordBits] = word;
  }
#else
  Offset& word = bitmap[i / kWordBits];
  word = (i % kWordBits > 0 ? word : 0) | (bit ? bit_in_word(i) : 0);
#endif
}

/// What a kernel needs to put an own vertex on a level.
struct LevelWriter {
  /// A rank's tally of a level has its vertices in this many low bits, and their edges above.
  static constexpr int kCountBits = 31;

  Offset* levels;
  View degrees;
  Offset level;

  /// Returns the vertex's term of the tally.
  [[nodiscard]] LOCKSTEP_HD Word operator()(Index local) const {
    levels[local] = level;
    return degrees[local] << kCountBits | 1;
  }
};

struct Search {
  const PartitionedData* graph;
  Array levels;
  Array visited;  ///< A bit for each own vertex.
  /// A bit for each target of the block that is known to be visited, or has been sent to its owner.
  Array seen;
  GrowingList found;     ///< The targets that a push has found.
  GrowingList frontier;  ///< The own vertices of the last level, unless that was pulled.
  Offset level = 0;

  [[nodiscard]] LevelWriter writer() const { return {levels.data(), graph->degrees.view(), level}; }
};

/// Puts the unvisited vertices of a list on the level, and returns the tally.
template <class Launcher>
Word visit_list(Launcher launcher, Search& search, const Array& locals, const Array& count) {
  clear(launcher, search.frontier);
  const Index workers = workers_for<Launcher>(count, locals.size());
  return launcher.fold(workers, FoldSum{},
                       [workers, put = search.writer(), append = search.frontier.appender(),
                        visited = search.visited.data(), locals = locals.view(),
                        count = count.view()] LOCKSTEP_KERNEL(Index worker) {
                         Word tally = 0;
                         for (Index i = worker; i < count[0]; i += workers) {
                           if (claim_bit(visited, locals[i])) {
                             append(locals[i]);
                             tally += put(locals[i]);
                           }
                         }
                         return tally;
                       });
}

template <class Launcher>
Word push_level(Launcher launcher, Search& search, Index frontier_size) {
  const VertexGrid& grid = search.graph->grid;
  const Csc& out = search.graph->out.lists;
  clear(launcher, search.found);
  for_each_edge(
      launcher, out,
      expand_frontier(launcher, grid, Line::column, search.frontier.items.slice(0, frontier_size)),
      [targets = out.rows.data(), seen = search.seen.data(),
       append = search.found.appender()] LOCKSTEP_KERNEL(Index, Index p) {
        if (claim_bit(seen, targets[p])) {
          append(targets[p]);
        }
      });
  if (grid.ranks_in(Line::row) == 1) {
    return visit_list(launcher, search, search.found.items, search.found.count);
  }
  const Array locals = fold_frontier(launcher, grid, Line::row, search.found.contents()).locals;
  return visit_list(launcher, search, locals, Array::constant(1, locals.size()));
}

/// Whether a target has a visited source after its first. The loads go four at a time.
LOCKSTEP_HD bool has_visited_source(const Offset* sources, Offset begin, Offset end,
                                    const Offset* visited) {
  constexpr Offset kLoads = 4;
  bool found = false;
  for (Offset first = begin + 1; first < end && !found; first += kLoads) {
    LOCKSTEP_UNROLL
    for (Offset i = 0; i < kLoads; ++i) {
      found |= has_bit(visited, sources[first + i < end ? first + i : end - 1]);
    }
  }
  return found;
}

/// Every visited source of an unvisited vertex is on the last level, so no frontier is needed.
template <class Launcher>
Word pull_level(Launcher launcher, Search& search) {
  const PartitionedData& graph = *search.graph;
  const VertexGrid& grid = graph.grid;
  const Array of_sources = grid.expand(Line::column, search.visited);
  const Array of_targets = grid.expand(Line::row, search.visited);
  const Array found(*launcher.device, of_targets.size(), kOffsetBytes);
  launcher.for_each_uneven(
      grid.span(Line::row),
      [starts = graph.in.lists.starts.data(), sources = graph.in.lists.rows.data(),
       first = graph.first_sources.data(), of_sources = of_sources.data(),
       of_targets = of_targets.data(), found = found.data()] LOCKSTEP_KERNEL(Index v) {
        const Offset hub = has_bit(of_targets, v) ? detail::kNotFound : first[v];
        store_bit(found, v,
                  hub != detail::kNotFound &&
                      (has_bit(of_sources, hub) ||
                       has_visited_source(sources, starts[v], starts[v + 1], of_sources)));
      });
  const Array own = fold_line(launcher, grid, Line::row, found, FoldOr{});
  return launcher.fold(own.size(), FoldSum{},
                       [put = search.writer(), visited = search.visited.data(),
                        own = own.data()] LOCKSTEP_KERNEL(Index word) {
                         Word tally = 0;
                         visited[word] |= own[word];
                         for (Offset rest = own[word]; rest != 0; rest &= rest - 1) {
                           tally += put(word * kWordBits + detail::count_bits(~rest & (rest - 1)));
                         }
                         return tally;
                       });
}

/// Makes the lists and bits that a push needs, after a pull.
template <class Launcher>
void prepare_push(Launcher launcher, Search& search) {
  const VertexGrid& grid = search.graph->grid;
  search.seen = grid.expand(Line::row, search.visited).clone();
  clear(launcher, search.frontier);
  launcher.for_each_uneven(grid.own(),
                           [last = search.level - 1, levels = search.levels.data(),
                            append = search.frontier.appender()] LOCKSTEP_KERNEL(Index local) {
                             if (levels[local] == last) {
                               append(local);
                             }
                           });
}

/// A pull looks at every vertex, and at a small share of the unvisited vertices' edges.
inline bool pull_is_cheaper(Index frontier_edges, Index unvisited_edges, Index vertices) {
  constexpr Index kPushCost = 64;
  return kPushCost * frontier_edges > unvisited_edges + vertices;
}

template <class Launcher>
Array search_levels(Launcher launcher, const PartitionedData& graph, Index source,
                    const ShowProgress& progress, BreadthFirst& result) {
  const exec::TraceRange range("sparse.bfs");
  const VertexGrid& grid = graph.grid;
  exec::Device& device = *launcher.device;
  Search search{&graph,
                filled(launcher, grid.depth(), kOffsetBytes, kUnreached),
                filled(launcher, grid.depth() / kWordBits, kOffsetBytes, 0),
                filled(launcher, grid.span(Line::row) / kWordBits, kOffsetBytes, 0),
                {device, grid.span(Line::row)},
                {device, grid.depth()}};
  Word tally = visit_list(launcher, search, Array::constant(1, grid.places().bins.level_of(source)),
                          Array::constant(1, grid.owns(source) ? 1 : 0));
  Index arcs = 0;
  for (bool has_pulled = false;;) {
    const Index own = tally & ((Word{1} << LevelWriter::kCountBits) - 1);
    std::array<Index, 2> sums{own, tally >> LevelWriter::kCountBits};
    grid.ranks().sum(sums);
    const auto [vertices, edges] = sums;
    if (vertices > 0) {
      result.levels.push_back(vertices);
      result.pulled_levels += has_pulled ? 1 : 0;
    }
    result.reached += vertices;
    arcs += edges;
    if (edges == 0) {
      break;
    }
    if (progress) {
      progress({result.reached, grid.vertices(), "vertices reached",
                "level " + std::to_string(search.level), true});
    }
    ++search.level;
    const bool pulls = pull_is_cheaper(edges, graph.arcs - arcs, grid.vertices());
    if (has_pulled && !pulls) {
      prepare_push(launcher, search);
    }
    tally = pulls ? pull_level(launcher, search) : push_level(launcher, search, own);
    has_pulled = pulls;
  }
  result.edges = graph.kind.directed ? arcs : arcs / 2;
  return search.levels;
}

template <class Launcher>
Vector vector_of_levels(Launcher launcher, const PartitionedData& graph, const Array& levels) {
  const Array reached = offsets_where(launcher, graph.grid.own(),
                                      [levels = levels.data()] LOCKSTEP_KERNEL(Index local) {
                                        return levels[local] != kUnreached;
                                      });
  return vector_of_vertices(launcher, graph, Type::int64, reached,
                            gather(launcher, levels, reached));
}

template Array search_levels(UnitLauncher, const PartitionedData&, Index, const ShowProgress&,
                             BreadthFirst&);
template Vector vector_of_levels(UnitLauncher, const PartitionedData&, const Array&);

}  // namespace lockstep::sparse
