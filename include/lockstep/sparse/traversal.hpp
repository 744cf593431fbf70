/// Breadth-first search, shortest paths, connected components and PageRank, on a directed or
/// undirected graph whose edges are partitioned over a 2-D grid of ranks. Every rank makes every
/// call. Vertices go by their indices in the graph's matrix, in arguments and in results.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "lockstep/error.hpp"
#include "lockstep/sparse/vector.hpp"

namespace lockstep::sparse {

/// What a matrix's entries mean as edges.
struct EdgeKind {
  /// If true, the entry in row i and column j leads from i to j. Otherwise it leads both ways.
  bool directed = false;
  /// Whether the values count, as the edges' lengths or as their weights in PageRank. Otherwise
  /// each is 1. An entry of infinite length is no edge, and of an undirected edge's two entries the
  /// smaller counts.
  bool weighted = false;
};

namespace detail {
struct PartitionedData;
}

/// A graph without loops, laid out for traversals. It never changes, and its copies share their
/// memory.
class PartitionedGraph {
 public:
  /// Takes each entry of a square matrix as an edge. Every index is a vertex, unless
  /// `other_vertices` is given: the vertices are then its entries' indices and the edges' ends.
  /// Throws an `InputError` for a length that is NaN or minus infinity.
  explicit PartitionedGraph(const Matrix& matrix, EdgeKind kind = {},
                            const std::optional<Vector>& other_vertices = {});

  [[nodiscard]] EdgeKind kind() const;
  [[nodiscard]] std::uint64_t vertex_count() const;
  /// An undirected edge counts once.
  [[nodiscard]] std::uint64_t edge_count() const;
  /// The number of vertices that had a self-loop, which was dropped.
  [[nodiscard]] std::uint64_t loops() const;
  /// The rows and columns of the grid of ranks.
  [[nodiscard]] Shape grid() const;

  [[nodiscard]] bool has_vertex(std::uint64_t index) const;
  /// The vertex of the lowest index, if there is any.
  [[nodiscard]] std::optional<std::uint64_t> first_vertex() const;

  [[nodiscard]] const detail::PartitionedData& data() const { return *data_; }

 private:
  std::shared_ptr<const detail::PartitionedData> data_;
};

struct BreadthFirst {
  std::vector<std::uint64_t> levels;  ///< The number of vertices at distance 0, 1, 2 and so on.
  std::uint64_t reached = 0;
  /// The edges that leave the reached vertices, which is what the Graph 500 counts as traversed.
  std::uint64_t edges = 0;
  std::uint64_t pulled_levels = 0;  ///< The levels that were found by pulling, and not by pushing.
  /// Sorts the reached vertices' int64 distances into a vector. Every rank makes the call.
  std::function<Vector()> distances;
};

/// Direction-optimizing breadth-first search (Beamer, Asanovic and Patterson, 2012). Throws an
/// `InputError` if the source is no vertex.
BreadthFirst breadth_first_search(const PartitionedGraph& graph, std::uint64_t source,
                                  const ShowProgress& progress = {});

/// The error of a search for shortest paths that reaches a cycle of negative length.
class NegativeCycle : public InputError {
 public:
  /// `name` gives a vertex's text for the message.
  NegativeCycle(std::vector<std::uint64_t> vertices, bool is_directed,
                const std::function<std::string(std::uint64_t)>& name);

  /// The cycle's vertices in their order, from the lowest.
  [[nodiscard]] const std::vector<std::uint64_t>& vertices() const { return *vertices_; }

 private:
  std::shared_ptr<const std::vector<std::uint64_t>> vertices_;
};

struct ShortestPaths {
  Vector distances;  ///< A double for each vertex that is reached.
  /// The vertices of a shortest path from the source to the target, or none if there is no path.
  std::vector<std::uint64_t> path;
  std::optional<double> path_length;
};

/// Finds the distances from a source by the Bellman-Ford method, and a path to `target` if one is
/// given. Lengths may be negative. Throws a `NegativeCycle` if the source reaches one.
ShortestPaths shortest_paths(const PartitionedGraph& graph, std::uint64_t source,
                             std::optional<std::uint64_t> target = {},
                             const ShowProgress& progress = {});

struct Components {
  /// Each vertex's int64 component. Components count from 0, in the order of their lowest vertices.
  Vector labels;
  Vector sizes;  ///< The int64 number of vertices in each component.
};

/// Finds the connected components, which for a directed graph are the strong ones.
Components connected_components(const PartitionedGraph& graph, const ShowProgress& progress = {});

struct PageRankOptions {
  static constexpr double kMaxDamping = 0.9999;
  static constexpr double kMinTolerance = 1e-15;

  /// The probability of following an edge, and not jumping to any vertex.
  double damping = 0.85;
  /// A bound on the sum of the absolute errors of all the values.
  double tolerance = 1e-10;
};

struct PageRank {
  Vector values;  ///< A double for each vertex. Their sum is 1.
  std::uint64_t iterations;
};

/// Computes PageRank by power iteration. A vertex passes its rank along its edges in proportion to
/// their weights, or to all vertices evenly if those add up to 0. Throws an `InputError` for a
/// weight that is negative or infinite.
PageRank pagerank(const PartitionedGraph& graph, const PageRankOptions& options = {},
                  const ShowProgress& progress = {});

}  // namespace lockstep::sparse
