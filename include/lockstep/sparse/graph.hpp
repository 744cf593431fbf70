/// Undirected simple graphs, and what masked products tell of them. Every rank makes every call.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "lockstep/sparse/product.hpp"

namespace lockstep::sparse {

struct Degrees {
  Matrix values;  ///< int64 for each vertex.
  std::uint64_t largest;
  std::uint64_t vertices;  ///< The graph's `vertex_count`, which comes with them at no cost.
};

namespace detail {

struct GraphData {
  Matrix edges;
  std::uint64_t listed;
  std::uint64_t loops;
  /// One row. If it is there, the vertices are its columns and the edges' ends, and not all
  /// indices.
  std::optional<Matrix> other_vertices;
};

}  // namespace detail

/// Vertices keep their indices, however far apart, and those without edges cost nothing.
///
/// A value for each edge comes as a lower triangle: its column is the edge's smaller vertex. A
/// value for each vertex that has edges comes as a matrix of one row.
class Graph {
 public:
  /// Each entry of a square matrix is an edge, whatever its value and direction.
  static Graph from_matrix(const Matrix& matrix);

  explicit Graph(detail::GraphData data) : data_(std::move(data)) {}

  /// True for each edge. This is all that a graph stores.
  [[nodiscard]] const Matrix& edges() const { return data_.edges; }
  /// The order of a matrix, or the number of different ids that an edge list has.
  [[nodiscard]] std::uint64_t vertex_count() const;
  [[nodiscard]] std::uint64_t edge_count() const { return data_.edges.entry_count(); }
  /// Vertices that had a loop, which was dropped.
  [[nodiscard]] std::uint64_t loops() const { return data_.loops; }
  /// Dropped repeats of an edge, in either direction, or of a loop.
  [[nodiscard]] std::uint64_t duplicates() const {
    return data_.listed - data_.loops - edge_count();
  }

  /// True for each edge, in both directions.
  [[nodiscard]] Matrix adjacency() const;
  [[nodiscard]] Degrees degrees() const;

  [[nodiscard]] const detail::GraphData& data() const { return data_; }

 private:
  detail::GraphData data_;
};

struct Triangles {
  std::uint64_t count;
  Workload workload;
};

Triangles count_triangles(const Graph& graph, const Sharing& sharing = {});

struct Clustering {
  std::uint64_t triangles;
  Matrix vertex_triangles;  ///< int64 for each vertex.
  Matrix coefficients;      ///< Its triangles over its pairs of neighbours; 0 if there is no pair.
  double average;           ///< Over the vertices that have edges; NaN if there is none.
  double transitivity;      ///< All triangles' corners over all such pairs; NaN if there is none.
  /// Over all vertices, with 0 for those without edges, as NetworkX's `average_clustering` is.
  double average_with_isolated = 0;
};

Clustering clustering(const Graph& graph, const Sharing& sharing = {});

/// For each edge, the number of vertices next to both its ends over the number next to either.
Matrix jaccard(const Graph& graph, const Sharing& sharing = {});

struct Truss {
  std::uint64_t k;
  Matrix supports;  ///< For each of its edges, the number of its triangles that hold the edge.
};

struct TrussOptions {
  /// At least 2. Without it, the largest k that leaves an edge, or 0 if the graph has none.
  std::optional<std::uint64_t> k;
  Sharing sharing;
  /// Called with each k that has been tried, and the edges that it leaves.
  std::function<void(std::uint64_t, std::uint64_t)> progress;
};

/// The largest subgraph whose every edge lies in at least k - 2 of its triangles.
Truss truss(const Graph& graph, const TrussOptions& options = {});

/// The edges of the 2-truss, the 3-truss and so on, up to the last that has any.
std::vector<std::uint64_t> truss_profile(const Graph& graph, const Sharing& sharing = {});

/// Chakrabarti, Zhan and Faloutsos (2004), with the Graph 500 benchmark's defaults.
struct Rmat {
  static constexpr int kLargestScale = 48;

  int scale = 10;                  ///< There are 2^scale vertices.
  std::uint64_t edge_factor = 16;  ///< Edges drawn for each vertex.
  /// The chances of the upper left, upper right and lower left quadrants.
  double a = 0.57;
  double b = 0.19;
  double c = 0.19;
  std::uint64_t seed = 1;
};

/// The vertex ids are scrambled.
Graph generate(const comm::Context& context, const Rmat& rmat);

}  // namespace lockstep::sparse
