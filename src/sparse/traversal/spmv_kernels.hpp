/// The product of a partitioned graph and a full vector of int64, whose order of sums can't matter.
#pragma once

#include "sparse/product/semirings/built_in.hpp"
#include "sparse/product/vector/sliced.hpp"
#include "sparse/traversal/vertex_kernels.hpp"

namespace lockstep::sparse {

struct BlockProduct {
  const VertexGrid* grid;
  SlicedColumns sliced;  ///< Its values are all 0.
  SemiringKernels kernels;
};

template <class Launcher>
BlockProduct prepare_product(Launcher launcher, const PartitionedData& graph, BuiltIn semiring) {
  return {&graph.grid, slice_columns(launcher, graph.in.lists, graph.grid.span(Line::column)),
          built_in_kernels(*launcher.device, semiring, Type::int64)};
}

/// For each own vertex, combines the values of its edges' sources, or gives 0 if it has none.
/// `operation` is the semiring's addition.
template <class Launcher, class Operation>
Array combine_sources(Launcher launcher, const BlockProduct& product, const Array& own,
                      Operation operation) {
  const VertexGrid& grid = *product.grid;
  const Array x = gather(launcher, grid.expand(Line::column, own), product.sliced.used_rows);
  return fold_line(launcher, grid, Line::row,
                   multiply_sliced(launcher, product.sliced, {x}, product.kernels).values,
                   operation);
}

}  // namespace lockstep::sparse
