/// Triangle counting by masked SpGEMM: for the whole graph, and for each edge.
#pragma once

#include <utility>

#include "lockstep/exec/atomic.hpp"
#include "lockstep/exec/trace.hpp"
#include "sparse/graph/edge_kernels.hpp"
#include "sparse/product/fetch.hpp"

namespace lockstep::sparse {

/// Directs each edge from its end of lower degree to its end of higher degree. Each triangle is
/// then found once, and no out-degree exceeds the square root of twice the number of edges.
template <class Launcher>
Coo orient_by_degree(Launcher launcher, const Matrix& lower) {
  const Coo edges = expand(launcher, lower.data());
  const Index order = lower.shape().rows;
  if (lower.data().ranks().size() == 1 && order <= edges.size()) {
    // A dense array of degrees is small enough, and saves making the adjacency matrix.
    const Array degrees = filled(launcher, order, kOffsetBytes, 0);
    launcher.for_each_uneven(edges.size(),
                             [degrees = degrees.data(), rows = edges.rows.view()] LOCKSTEP_KERNEL(
                                 Index e) { exec::atomic_add(degrees[rows[e]], 1); });
    launcher.for_each_uneven(
        order, [degrees = degrees.data(), local = lower.data().local.view()] LOCKSTEP_KERNEL(
                   Index v) { degrees[v] += local.length(local.slot(v)); });
    return orient(launcher, edges,
                  [degrees = degrees.data(), rows = edges.rows.view(),
                   columns = edges.columns.view()] LOCKSTEP_KERNEL(Index e) {
                    return degrees[rows[e]] < degrees[columns[e]];
                  });
  }
  const Matrix adjacency =
      symmetrize(launcher, lower.context(), edges, lower.shape(), Type::boolean);
  const Array row_degrees = column_lengths(launcher, adjacency.data(), edges.rows);
  const Array column_degrees = column_lengths(launcher, adjacency.data(), edges.columns);
  return orient(launcher, edges,
                [of_row = row_degrees.data(), of_column = column_degrees.data()] LOCKSTEP_KERNEL(
                    Index e) { return of_row[e] < of_column[e]; });
}

/// The sum of C<L> = L'L over plus_pair, where L is the graph oriented by degree.
template <class Launcher>
Triangles triangle_count(Launcher launcher, const Matrix& lower, const Sharing& sharing) {
  const exec::TraceRange range("sparse.triangles");
  Coo edges = orient_by_degree(launcher, lower);
  const Distribution distribution = distribute(launcher, lower.context(), edges, lower.shape(),
                                               Type::boolean, Assembly::presorted);
  const Matrix oriented = make_matrix(launcher, distribution, Type::boolean, edges);
  Triangles triangles{};
  const Array counts = common_neighbours(launcher, oriented, edges, sharing, triangles.workload);
  triangles.count = distribution.ranks().sum(
      launcher.fold(counts.size(), FoldSum{},
                    [count = counts.view()] LOCKSTEP_KERNEL(Index e) { return count[e]; }));
  return triangles;
}

/// C<A> = A'A over plus_pair, computed below the diagonal and then mirrored.
template <class Launcher>
Matrix edge_supports(Launcher launcher, const Matrix& adjacency, const Sharing& sharing) {
  Coo edges = below_diagonal(launcher, expand(launcher, adjacency.data()));
  Workload workload;
  edges.values = common_neighbours(launcher, adjacency, edges, sharing, workload);
  return symmetrize(launcher, adjacency.context(), std::move(edges), adjacency.shape(),
                    Type::int32);
}

template Triangles triangle_count(UnitLauncher, const Matrix&, const Sharing&);
template Matrix edge_supports(UnitLauncher, const Matrix&, const Sharing&);

}  // namespace lockstep::sparse
