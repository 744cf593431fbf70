/// Declares the graph algorithms, each of which a `_kernels.hpp` header defines. Every rank makes
/// every call.
///
/// `lower` is a graph's strictly lower triangle, and `adjacency` its whole symmetric matrix. The
/// support of an edge is the number of triangles that contain it.
#pragma once

#include <functional>

#include "lockstep/sparse/graph.hpp"
#include "sparse/matrix/storage.hpp"

namespace lockstep::sparse {

// edge_kernels.hpp

/// Makes an undirected simple graph of `order` vertices from edges in any direction and order,
/// which may include loops and duplicates.
template <class Launcher>
Graph make_graph(Launcher launcher, const comm::Context& context, Coo edges, Index order);

/// The same, for callers without a launcher.
Graph make_graph(const comm::Context& context, Coo edges, Index order);

/// The entries of a matrix that lie below its diagonal.
template <class Launcher>
Matrix strictly_lower(Launcher launcher, const Matrix& matrix);

/// The same, for callers without a launcher.
Matrix strictly_lower(const Matrix& matrix);

// degree_kernels.hpp

/// The degree of each vertex that has edges.
template <class Launcher>
Matrix vertex_degrees(Launcher launcher, const Matrix& lower);

// triangle_kernels.hpp

template <class Launcher>
Triangles triangle_count(Launcher launcher, const Matrix& lower, const ProductOptions& options);

/// The adjacency matrix with each edge's support as its int32 value.
template <class Launcher>
Matrix edge_supports(Launcher launcher, const Matrix& adjacency, const ProductOptions& options);

// clustering_kernels.hpp

/// Fills in all of the result but `average_with_isolated`.
template <class Launcher>
Clustering clustering_coefficients(Launcher launcher, const Matrix& adjacency,
                                   const ProductOptions& options);

// jaccard_kernels.hpp

template <class Launcher>
Matrix jaccard_similarities(Launcher launcher, const Matrix& adjacency,
                            const ProductOptions& options);

// truss_kernels.hpp

struct Peeling {
  Sharing sharing;
  /// Called in each round, and during a round's product, with the number of edges that are left.
  std::function<void(Index)> shows_edges_left;
};

/// From a graph with its supports, finds the largest subgraph in which no edge's support is below
/// `min_support`, which is the (`min_support` + 2)-truss. The result has its own supports.
template <class Launcher>
Matrix peel(Launcher launcher, Matrix supports, Index min_support, const Peeling& peeling);

// rmat_kernels.hpp

/// Draws this rank's share of an R-MAT graph's edges.
template <class Launcher>
Coo draw_rmat_edges(Launcher launcher, const comm::Communicator& ranks, const Rmat& rmat);

}  // namespace lockstep::sparse
