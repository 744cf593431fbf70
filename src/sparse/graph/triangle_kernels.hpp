/// Triangle counting by masked SpGEMM: for the whole graph, and for each edge.
#pragma once

#include <utility>

#include "lockstep/exec/trace.hpp"
#include "sparse/graph/degree_kernels.hpp"
#include "sparse/graph/edge_kernels.hpp"
#include "sparse/grid/grid_product.hpp"
#include "sparse/product/fetch.hpp"

namespace lockstep::sparse {

template <class Launcher>
Coo orient_by_degree(Launcher launcher, const Coo& edges, const DegreeCounts& counts) {
  return orient(launcher, edges,
                [degrees = counts.degrees.data(), of_rows = counts.of_rows.view(),
                 of_columns = counts.of_columns.view()] LOCKSTEP_KERNEL(Index e) {
                  return leaves_row(degrees[of_rows[e]], degrees[of_columns[e]]);
                });
}

/// This rank's terms of the locality of a graph whose edges are yet to be directed.
template <class Launcher>
Locality undirected_locality(Launcher launcher, const MatrixData& lower, const Array& degrees) {
  return locality_of_graph(lower.local.size(),
                           launcher.fold(degrees.size(), FoldSum{},
                                         [degrees = degrees.view()] LOCKSTEP_KERNEL(Index i) {
                                           return squared_length(degrees[i]);
                                         }),
                           count_remote(launcher, lower, lower.local.rows));
}

/// The entries of C<L> = L'L over plus_pair, in no order, where L is the graph oriented by degree.
/// On a grid, the oriented edges go straight to the ranks that their columns are dealt to.
template <class Launcher>
Array triangles_of_edges(Launcher launcher, const MatrixData& lower, DotRun& run) {
  Coo edges = expand(launcher, lower);
  DegreeCounts degrees = count_degrees(launcher, lower, edges);
  edges = orient_by_degree(launcher, edges, degrees);
  const OperandSize size{lower.shape.columns, lower.entry_count};
  if (size.is_dense() && should_use_grid(lower.ranks(), run.options.sharing, [&] {
        return undirected_locality(launcher, lower, degrees.own.weights);
      })) {
    const ColumnWeights own{degrees.own.ids, degrees.own.weights.clone()};
    degrees = {};
    return grid_dots_of_edges(launcher, *lower.context, std::move(edges), size, own, run);
  }
  degrees = {};
  const Distribution distribution =
      distribute(launcher, *lower.context, edges, lower.shape, Type::boolean, Assembly::presorted);
  const Matrix oriented = make_matrix(launcher, distribution, Type::boolean, edges);
  return dot_products(launcher, oriented, oriented, {edges.rows, edges.columns}, run).values;
}

template <class Launcher>
Triangles triangle_count(Launcher launcher, const Matrix& lower, const ProductOptions& options) {
  const exec::TraceRange range("sparse.triangles");
  const comm::Communicator& ranks = lower.data().ranks();
  DotRun run = counting_run(*launcher.device, options);
  const Array counts = triangles_of_edges(launcher, lower.data(), run);
  const Index own =
      launcher.fold(counts.size(), FoldSum{},
                    [count = counts.view()] LOCKSTEP_KERNEL(Index e) { return count[e]; });
  return {ranks.sum(own), run.summed_workload(ranks)};
}

/// C<A> = A'A over plus_pair, computed below the diagonal and then mirrored.
template <class Launcher>
Matrix edge_supports(Launcher launcher, const Matrix& adjacency, const ProductOptions& options) {
  Coo edges = below_diagonal(launcher, expand(launcher, adjacency.data()));
  edges.values = common_neighbours(launcher, adjacency, edges, options);
  return symmetrize(launcher, adjacency.context(), std::move(edges), adjacency.shape(),
                    Type::int32);
}

template Triangles triangle_count(UnitLauncher, const Matrix&, const ProductOptions&);
template Matrix edge_supports(UnitLauncher, const Matrix&, const ProductOptions&);

}  // namespace lockstep::sparse
