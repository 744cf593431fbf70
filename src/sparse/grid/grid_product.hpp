/// The masked product on a grid of ranks, whose plan `grid_plan.hpp` describes. Every rank makes
/// every call.
#pragma once

#include <functional>

#include "sparse/grid/deal.hpp"
#include "sparse/product/spgemm.hpp"

namespace lockstep::sparse {

/// Decides between the grid and ranges of columns. `own_locality` is called only if `sharing`
/// leaves the choice open.
bool should_use_grid(const comm::Communicator& ranks, const Sharing& sharing,
                     const std::function<Locality()>& own_locality);

/// The bytes of one entry of each operand, and of one dot product's address and result.
struct EntryBytes {
  int a;
  int b;
  int dot;
};

/// Throws an `InputError` on all ranks unless each has room for its parts, for its pieces of the
/// stripes, and for its share of the dot products.
void require_room_on_grid(const comm::Context& context, const GridPlan& plan, OperandSize a,
                          OperandSize b, Index dots, EntryBytes bytes);

/// Computes this rank's list of dot products. `b` is null if both operands are `a`.
template <class Launcher>
DotResults grid_dot_products(Launcher launcher, const MatrixData& a, const MatrixData* b,
                             DotList list, DotRun& run);

/// For each directed edge, computes the dot product of its ends' columns. The graph has dense ids,
/// and is given as `deal_edges` takes it. The results are in no order, and stay where they were
/// computed.
template <class Launcher>
Array grid_dots_of_edges(Launcher launcher, const comm::Context& context, Coo edges,
                         OperandSize size, const ColumnWeights& degrees, DotRun& run);

}  // namespace lockstep::sparse
