/// Makes a `PartitionedGraph`: numbers the vertices, cleans the edges, sends them to their blocks,
/// and sorts them by each end.
#pragma once

#include <limits>
#include <numeric>
#include <string>
#include <utility>

#include "lockstep/exec/trace.hpp"
#include "sparse/matrix/cast.hpp"
#include "sparse/matrix/compress.hpp"
#include "sparse/matrix/values.hpp"
#include "sparse/traversal/vertex_kernels.hpp"

namespace lockstep::sparse {

/// Sorts edges stably by their columns, which are offsets in the line `from`, and compresses them.
template <class Launcher>
Adjacency make_adjacency(Launcher launcher, const VertexGrid& grid, Line from, Coo edges) {
  sort_entries(launcher, edges.columns, {0, bits_below(grid.span(from))}, edges.rows, edges.values);
  Adjacency adjacency{from};
  adjacency.lists.starts =
      tabulate(launcher, grid.span(from) + 2, kOffsetBytes,
               [size = edges.size(), ends = edges.columns.view()] LOCKSTEP_KERNEL(Index offset) {
                 return ends.lower_bound(0, size, offset);
               });
  adjacency.lists.rows = edges.rows;
  adjacency.lists.values = edges.values;
  return adjacency;
}

inline Coo reversed(const Coo& edges) { return {edges.columns, edges.rows, edges.values}; }

/// Replaces the edges' ends by their numbers, and returns the graph with its vertices alone.
template <class Launcher>
PartitionedData number_vertices(Launcher launcher, const Matrix& matrix, EdgeKind kind,
                                const std::optional<Vector>& others, Coo& edges) {
  const comm::Context& context = matrix.context();
  const Index order = matrix.shape().rows;
  if (!others) {
    const VertexGrid grid(context, order);
    return {grid, kind, order, true, own_numbers(launcher, grid)};
  }
  const Numbering numbering = number_keys(
      launcher, context,
      concatenate(launcher,
                  {edges.rows, edges.columns, expand(launcher, others->row().data()).columns},
                  index_width(order)),
      order);
  edges.rows = numbering.numbers.slice(0, edges.size());
  edges.columns = numbering.numbers.slice(edges.size(), 2 * edges.size());
  const VertexGrid grid(context, numbering.count);
  const Array indices = filled(launcher, grid.depth(), sizeof(Index), 0);
  const Array numbers =
      tabulate(launcher, numbering.own_keys.size(), sizeof(Index),
               [first = numbering.first] LOCKSTEP_KERNEL(Index i) { return first + i; });
  write_to_owners(launcher, route(launcher, grid, numbers), numbering.own_keys, indices,
                  Merge::sum);
  return {grid, kind, order, numbering.count == order, indices};
}

/// Drops the loops and the edges of infinite length, and notes what is negative.
template <class Launcher>
Coo proper_edges(Launcher launcher, const Coo& edges, PartitionedData& graph) {
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  const comm::Communicator& ranks = graph.grid.ranks();
  const auto length = [values = edges.values.view()] LOCKSTEP_KERNEL(Index e) {
    return detail::from_bits<double>(values[e]);
  };
  const auto is_loop = [rows = edges.rows.view(), columns = edges.columns.view()] LOCKSTEP_KERNEL(
                           Index e) { return rows[e] == columns[e]; };
  // 2 stands for a length that has no meaning, and 1 for a negative one.
  const Word worst =
      ranks.max_whole(launcher.fold(edges.size(), FoldMax{}, [length] LOCKSTEP_KERNEL(Index e) {
        return length(e) > -kInfinity ? Word{length(e) < 0} : 2;
      }));
  if (worst == 2) {
    throw InputError("an edge's value is NaN or minus infinity");
  }
  graph.has_negative_lengths = worst == 1;
  graph.had_infinite_lengths =
      ranks.any(launcher.fold(edges.size(), FoldMax{}, [length] LOCKSTEP_KERNEL(Index e) {
        return Word{length(e) == kInfinity};
      }) > 0);
  graph.loops = ranks.sum(launcher.fold(edges.size(), FoldSum{}, is_loop));
  graph.negative_loops =
      gather(launcher, edges.rows,
             offsets_where(launcher, edges.size(), [length, is_loop] LOCKSTEP_KERNEL(Index e) {
               return is_loop(e) && length(e) < 0;
             }));
  return gather(launcher, edges,
                offsets_where(launcher, edges.size(), [length, is_loop] LOCKSTEP_KERNEL(Index e) {
                  return !is_loop(e) && length(e) < kInfinity;
                }));
}

/// Each edge in both directions, once, with the shorter of the lengths that it had.
template <class Launcher>
Coo both_ways(Launcher launcher, const VertexGrid& grid, const Coo& edges) {
  const int width = index_width(grid.vertices());
  const bool is_iso = edges.values.is_constant();
  Coo both{concatenate(launcher, {edges.rows, edges.columns}, width),
           concatenate(launcher, {edges.columns, edges.rows}, width),
           is_iso ? Array::constant(2 * edges.size(), edges.values.view().constant)
                  : concatenate(launcher, {edges.values, edges.values}, sizeof(double))};
  distribute(launcher, grid.context(), both, {grid.vertices(), grid.vertices()}, Type::fp64,
             is_iso ? Assembly::first_duplicate : Assembly::min_duplicate);
  return both;
}

/// Sends edges, whose rows are their sources, to their blocks. Their ends become offsets in lines.
template <class Launcher>
Coo send_to_blocks(Launcher launcher, const VertexGrid& grid, const Coo& edges) {
  if (grid.ranks().size() == 1) {
    return edges;
  }
  const VertexPlaces places = grid.places();
  Array blocks = tabulate(
      launcher, edges.size(), kOffsetBytes,
      [places, sources = edges.rows.view(), targets = edges.columns.view()] LOCKSTEP_KERNEL(
          Index e) { return places.rank_of_edge(sources[e], targets[e]); });
  const Array order = sort_with_permutation(launcher, blocks, grid.ranks().size());
  std::vector<Index> ranks(grid.ranks().size() + 1);
  std::iota(ranks.begin(), ranks.end(), 0);
  const comm::Shuffle shuffle(grid.context(), lower_bounds(launcher, blocks, ranks));
  Coo block{{}, {}, shuffle.forward(gather(launcher, edges.values, order))};
  for (const Line line : {Line::column, Line::row}) {
    const auto ends = line == Line::column ? &Coo::rows : &Coo::columns;
    block.*ends = shuffle.forward(tabulate(
        launcher, edges.size(), kOffsetBytes,
        [places, line, order = order.data(), ends = (edges.*ends).view()] LOCKSTEP_KERNEL(Index e) {
          return places.offset_in(line, ends[order[e]]);
        }));
  }
  return block;
}

/// Lists each target's sources by falling degree, since a search most likely meets those first.
template <class Launcher>
Adjacency adjacency_by_target(Launcher launcher, const PartitionedData& graph, const Coo& block) {
  const VertexGrid& grid = graph.grid;
  const Array degrees = grid.expand(Line::column, graph.degrees);
  const Index most = largest(launcher, degrees);
  Array keys =
      tabulate(launcher, block.size(), exec::width_for(most),
               [most, degrees = degrees.view(), sources = block.rows.data()] LOCKSTEP_KERNEL(
                   Index e) { return most - degrees[sources[e]]; });
  const Array order = sort_with_permutation(launcher, keys, most + 1);
  keys = {};
  return make_adjacency(
      launcher, grid, Line::row,
      gather(launcher, Coo{block.rows, block.columns, Array::constant(block.size(), 0)}, order));
}

template <class Launcher>
PartitionedData partition_graph(Launcher launcher, const Matrix& matrix, EdgeKind kind,
                                const std::optional<Vector>& other_vertices) {
  const exec::TraceRange range("sparse.partition");
  Coo edges = expand(launcher, matrix.data());
  edges.values = kind.weighted ? cast_array(launcher, edges.values, matrix.type(), Type::fp64)
                               : Array::constant(edges.size(), detail::to_bits(1.0));
  PartitionedData graph = number_vertices(launcher, matrix, kind, other_vertices, edges);
  const VertexGrid& grid = graph.grid;
  edges = proper_edges(launcher, edges, graph);
  if (!kind.directed) {
    edges = both_ways(launcher, grid, edges);
  }
  graph.arcs = grid.ranks().sum(edges.size());
  edges = send_to_blocks(launcher, grid, edges);

  graph.out = make_adjacency(launcher, grid, Line::column, reversed(edges));
  graph.degrees = fold_line(
      launcher, grid, Line::column,
      tabulate(launcher, grid.span(Line::column), index_width(grid.vertices()),
               [out = graph.out.lists.view()] LOCKSTEP_KERNEL(Index u) { return out.length(u); }),
      FoldSum{});
  graph.in = adjacency_by_target(launcher, graph, edges);
  graph.first_sources =
      tabulate(launcher, grid.span(Line::row), kOffsetBytes,
               [in = graph.in.lists.view()] LOCKSTEP_KERNEL(Index v) {
                 return in.length(v) > 0 ? in.rows[in.starts[v]] : detail::kNotFound;
               });
  return graph;
}

template <class Launcher>
std::optional<Index> find_vertex(Launcher launcher, const PartitionedData& graph, Index index) {
  if (graph.has_every_index) {
    return index < graph.order ? std::optional(index) : std::nullopt;
  }
  const VertexGrid& grid = graph.grid;
  const Index after = grid.ranks().sum(launcher.fold(
      grid.own(), FoldMax{},
      [index, bins = grid.places().bins, rank = static_cast<Index>(grid.ranks().rank()),
       indices = graph.indices.view()] LOCKSTEP_KERNEL(Index local) {
        return indices[local] == index ? bins.id_at(rank, local) + 1 : 0;
      }));
  return after > 0 ? std::optional(after - 1) : std::nullopt;
}

template PartitionedData partition_graph(UnitLauncher, const Matrix&, EdgeKind,
                                         const std::optional<Vector>&);
template std::optional<Index> find_vertex(UnitLauncher, const PartitionedData&, Index);

}  // namespace lockstep::sparse
