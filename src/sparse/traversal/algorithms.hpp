/// What a `PartitionedGraph` holds, and the declarations of the algorithms on it, each of which a
/// `_kernels.hpp` header defines. `vertex_grid.hpp` has the terms. Vertices go by their numbers
/// here, except in results. Every rank makes every call.
#pragma once

#include <optional>

#include "lockstep/sparse/traversal.hpp"
#include "sparse/traversal/vertex_grid.hpp"

namespace lockstep::sparse {

/// A block's edges, by one of their ends. `lists` has a slot for each offset in the line `from`,
/// and its rows are offsets in the other line, in no order.
struct Adjacency {
  Line from;
  Csc lists;
};

struct detail::PartitionedData {
  VertexGrid grid;
  EdgeKind kind;
  Index order;           ///< That of the graph's matrix.
  bool has_every_index;  ///< Whether each vertex's number is its index.
  Array indices;         ///< The index of each own vertex.
  Array degrees;         ///< The edges that leave each own vertex.

  Adjacency out;  ///< By source. The values are the lengths, as doubles.
  Adjacency in;   ///< By target, with the sources of high degree first.
  /// For each target, its first source in `in`, or `kNotFound`.
  Array first_sources;

  Index arcs = 0;  ///< The edges, of which an undirected one counts twice.
  Index loops = 0;
  bool has_negative_lengths = false;
  bool had_infinite_lengths = false;
  Array negative_loops;  ///< Some of the vertices that had a self-loop of negative length.

  [[nodiscard]] Index index_of(Index vertex) const {
    return has_every_index ? vertex : grid.value_at(indices, vertex);
  }
};

using detail::PartitionedData;

// partition_kernels.hpp

template <class Launcher>
PartitionedData partition_graph(Launcher launcher, const Matrix& matrix, EdgeKind kind,
                                const std::optional<Vector>& other_vertices);

/// The number of the vertex that has an index, if there is one.
template <class Launcher>
std::optional<Index> find_vertex(Launcher launcher, const PartitionedData& graph, Index index);

// bfs_kernels.hpp

inline constexpr Offset kUnreached = ~Offset{0};

/// Fills in all of the result but `distances`, and returns each own vertex's level.
template <class Launcher>
Array search_levels(Launcher launcher, const PartitionedData& graph, Index source,
                    const ShowProgress& progress, BreadthFirst& result);

template <class Launcher>
Vector vector_of_levels(Launcher launcher, const PartitionedData& graph, const Array& levels);

// path_kernels.hpp

template <class Launcher>
ShortestPaths bellman_ford(Launcher launcher, const PartitionedData& graph, Index source,
                           std::optional<Index> target, const ShowProgress& progress);

// component_kernels.hpp

template <class Launcher>
Components find_components(Launcher launcher, const PartitionedData& graph,
                           const ShowProgress& progress);

// pagerank_kernels.hpp

template <class Launcher>
PageRank power_iteration(Launcher launcher, const PartitionedData& graph,
                         const PageRankOptions& options, const ShowProgress& progress);

}  // namespace lockstep::sparse
