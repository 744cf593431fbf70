/// The steps on edges and vertices that the graph algorithms share, and the making of a graph.
#pragma once

#include <utility>

#include "sparse/graph/algorithms.hpp"
#include "sparse/matrix/assemble.hpp"
#include "sparse/matrix/compress.hpp"
#include "sparse/matrix/primitives.hpp"
#include "sparse/product/semirings/built_in.hpp"
#include "sparse/product/spgemm.hpp"

namespace lockstep::sparse {

template <class Launcher>
Coo below_diagonal(Launcher launcher, const Coo& entries) {
  const Array below =
      offsets_where(launcher, entries.size(),
                    [rows = entries.rows.view(), columns = entries.columns.view()] LOCKSTEP_KERNEL(
                        Index p) { return rows[p] > columns[p]; });
  return gather(launcher, entries, below);
}

/// Gives each edge a direction, and stores it in the column of the vertex that it leaves. That
/// vertex is the entry's row if `flips(e)`, and otherwise its column.
template <class Launcher, class Kernel>
Coo orient(Launcher launcher, const Coo& edges, const Kernel& flips) {
  const int width = edges.rows.width();
  Coo oriented{Array(*launcher.device, edges.size(), width),
               Array(*launcher.device, edges.size(), width), Array::constant(edges.size(), 1)};
  launcher.for_each_uneven(edges.size(), [flips, rows = edges.rows.view(),
                                          columns = edges.columns.view(), to = oriented.rows.view(),
                                          from = oriented.columns.view()] LOCKSTEP_KERNEL(Index e) {
    const bool from_row = flips(e);
    from.set(e, from_row ? rows[e] : columns[e]);
    to.set(e, from_row ? columns[e] : rows[e]);
  });
  return oriented;
}

/// A product over plus_pair, which counts the rows that two columns share.
inline DotRun counting_run(exec::Device& device, const ProductOptions& options) {
  return {built_in_kernels(device, BuiltIn::plus_pair, Type::int32), options};
}

/// For each edge (u, v), the size of the intersection of columns u and v of `neighbours`. This is
/// the masked product over plus_pair, with the edges as the mask.
template <class Launcher>
Array common_neighbours(Launcher launcher, const Matrix& neighbours, const Coo& edges,
                        const ProductOptions& options) {
  DotRun run = counting_run(*launcher.device, options);
  return dot_products(launcher, neighbours, neighbours, {edges.rows, edges.columns}, run).values;
}

/// A matrix of one row, with the value whose bits are `bits_of(slot)` for each vertex that has
/// edges.
template <class Launcher, class Kernel>
Matrix vertex_values(Launcher launcher, const Matrix& adjacency, Type type, const Kernel& bits_of) {
  Distribution distribution = adjacency.data();
  distribution.shape.rows = 1;
  const CscView local = adjacency.data().local.view();
  const Array slots = offsets_where(
      launcher, local.slots, [local] LOCKSTEP_KERNEL(Index s) { return local.length(s) > 0; });
  const Offset* slot = slots.data();
  return make_matrix(launcher, distribution, type,
                     Coo{filled(launcher, slots.size(), index_width(1), 0),
                         tabulate(launcher, slots.size(), index_width(distribution.shape.columns),
                                  [=] LOCKSTEP_KERNEL(Index v) { return local.id(slot[v]); }),
                         tabulate(launcher, slots.size(), value_width(type),
                                  [=] LOCKSTEP_KERNEL(Index v) { return bits_of(slot[v]); })});
}

template <class Launcher>
Graph make_graph(Launcher launcher, const comm::Context& context, Coo edges, Index order) {
  const Index listed = context.ranks().sum(edges.size());
  edges = orient(launcher, edges,
                 [rows = edges.rows.view(), columns = edges.columns.view()] LOCKSTEP_KERNEL(
                     Index e) { return rows[e] < columns[e]; });
  const Distribution distribution = distribute(launcher, context, edges, {order, order},
                                               Type::boolean, Assembly::first_duplicate);
  const Index with_loops = context.ranks().sum(edges.size());
  edges = below_diagonal(launcher, edges);
  const Matrix lower = make_matrix(launcher, distribution, Type::boolean, edges);
  return Graph({lower, listed, with_loops - lower.entry_count()});
}

template <class Launcher>
Matrix strictly_lower(Launcher launcher, const Matrix& matrix) {
  return make_matrix(launcher, matrix.data(), matrix.type(),
                     below_diagonal(launcher, expand(launcher, matrix.data())));
}

template Graph make_graph(UnitLauncher, const comm::Context&, Coo, Index);
template Matrix strictly_lower(UnitLauncher, const Matrix&);

}  // namespace lockstep::sparse
