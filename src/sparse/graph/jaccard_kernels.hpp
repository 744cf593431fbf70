/// The Jaccard similarity of each edge (u, v): support / (degree(u) + degree(v) - support).
#pragma once

#include <utility>

#include "sparse/graph/edge_kernels.hpp"
#include "sparse/product/fetch.hpp"

namespace lockstep::sparse {

template <class Launcher>
Matrix jaccard_similarities(Launcher launcher, const Matrix& adjacency,
                            const ProductOptions& options) {
  Coo edges = below_diagonal(launcher, expand(launcher, adjacency.data()));
  const Array supports = common_neighbours(launcher, adjacency, edges, options);
  const Array row_degrees = column_lengths(launcher, adjacency.data(), edges.rows);
  const Array column_degrees =
      local_column_lengths(launcher, adjacency.data().local, edges.columns);
  edges.values = tabulate(
      launcher, edges.size(), sizeof(double),
      [support = supports.view(), degree_u = row_degrees.view(),
       degree_v = column_degrees.view()] LOCKSTEP_KERNEL(Index e) {
        return detail::to_bits(static_cast<double>(support[e]) /
                               static_cast<double>(degree_u[e] + degree_v[e] - support[e]));
      });
  return make_matrix(launcher, adjacency.data(), Type::fp64, std::move(edges));
}

template Matrix jaccard_similarities(UnitLauncher, const Matrix&, const ProductOptions&);

}  // namespace lockstep::sparse
