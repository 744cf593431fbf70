/// Undirected simple graphs, and the measures that masked products give: triangles, clustering
/// coefficients, Jaccard similarities and k-trusses. Every rank makes every call.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "lockstep/sparse/product.hpp"

namespace lockstep::sparse {

struct Degrees {
  Matrix values;  ///< The int64 degree of each vertex that has edges.
  std::uint64_t max;
  std::uint64_t vertices;  ///< The graph's `vertex_count`, which comes with them at no cost.
};

namespace detail {

struct GraphData {
  Matrix edges;
  std::uint64_t listed;  ///< The edges that were given, with loops and duplicates.
  std::uint64_t loops;
  /// A matrix of one row. If it is present, the graph's vertices are its columns and the edges'
  /// ends. Otherwise every index is a vertex.
  std::optional<Matrix> other_vertices;
};

}  // namespace detail

/// An undirected simple graph. Vertices keep their indices, however far apart those are, and a
/// vertex without edges takes no memory.
///
/// Values on edges come as a strictly lower triangular matrix, whose column is the edge's smaller
/// vertex. Values on the vertices that have edges come as a matrix of one row.
class Graph {
 public:
  /// Takes each entry of a square matrix as an edge, whatever its value and direction.
  static Graph from_matrix(const Matrix& matrix);

  explicit Graph(detail::GraphData data) : data_(std::move(data)) {}

  /// The strictly lower triangle of the adjacency matrix, which is all that a graph stores.
  [[nodiscard]] const Matrix& edges() const { return data_.edges; }
  /// The order of the graph's matrix, or the number of different ids in its edge list.
  [[nodiscard]] std::uint64_t vertex_count() const;
  [[nodiscard]] std::uint64_t edge_count() const { return data_.edges.entry_count(); }
  /// The number of vertices that had a self-loop, which was dropped.
  [[nodiscard]] std::uint64_t loops() const { return data_.loops; }
  /// The number of dropped repeats of an edge, in either direction, or of a self-loop.
  [[nodiscard]] std::uint64_t duplicates() const {
    return data_.listed - data_.loops - edge_count();
  }

  /// The symmetric Boolean adjacency matrix.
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

/// Counts the triangles by one masked product, on the graph oriented by degree.
Triangles count_triangles(const Graph& graph, const Sharing& sharing = {},
                          const ShowProgress& progress = {});

struct Clustering {
  std::uint64_t triangles;
  Matrix vertex_triangles;  ///< The int64 number of triangles at each vertex.
  Matrix coefficients;      ///< Each vertex's triangles over its pairs of neighbours, or 0.
  double average;           ///< The mean coefficient of the vertices that have edges, or NaN.
  double transitivity;      ///< Three times the triangles over all pairs of neighbours, or NaN.
  /// The mean coefficient of all vertices, with 0 for isolated ones, as NetworkX's
  /// `average_clustering` gives it.
  double average_with_isolated = 0;
};

/// Computes the local clustering coefficients and the transitivity.
Clustering clustering(const Graph& graph, const Sharing& sharing = {},
                      const ShowProgress& progress = {});

/// The Jaccard similarity of each edge: the number of vertices adjacent to both its ends, over the
/// number adjacent to either.
Matrix jaccard(const Graph& graph, const Sharing& sharing = {}, const ShowProgress& progress = {});

struct Truss {
  std::uint64_t k;
  Matrix supports;  ///< Each edge's support: the triangles of the truss that contain it.
};

struct TrussOptions {
  /// At least 2. The default is the largest k that leaves an edge, or 0 if the graph has none.
  std::optional<std::uint64_t> k;
  Sharing sharing;
  /// Called with each k that has been tried, and the number of edges in that k-truss.
  std::function<void(std::uint64_t, std::uint64_t)> progress;
  /// Counts the first product's batches, and then, round by round, the edges that have been
  /// removed.
  ShowProgress rounds;
};

/// Finds the k-truss: the largest subgraph whose every edge lies in at least k - 2 of its
/// triangles.
Truss truss(const Graph& graph, const TrussOptions& options = {});

/// The number of edges in the 2-truss, the 3-truss and so on, up to the last that has any.
std::vector<std::uint64_t> truss_profile(const Graph& graph, const Sharing& sharing = {},
                                         const ShowProgress& progress = {});

/// The parameters of an R-MAT graph (Chakrabarti, Zhan and Faloutsos, 2004). The defaults are the
/// Graph 500 benchmark's.
struct Rmat {
  static constexpr int kMaxScale = 48;

  int scale = 10;                  ///< There are 2^scale vertices.
  std::uint64_t edge_factor = 16;  ///< The number of edges drawn for each vertex.
  /// The probabilities of the upper left, upper right and lower left quadrants.
  double a = 0.57;
  double b = 0.19;
  double c = 0.19;
  std::uint64_t seed = 1;
};

/// Draws an R-MAT graph, and permutes its vertex ids at random.
Graph generate(const comm::Context& context, const Rmat& rmat);

}  // namespace lockstep::sparse
