/// The choice of the grid, and the check of its memory.
#include "sparse/grid/grid_product.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace lockstep::sparse {

bool should_use_grid(const comm::Communicator& ranks, const Sharing& sharing,
                     const std::function<Locality()>& own_locality) {
  if (sharing.form == Sharing::Form::replicated) {
    return false;
  }
  if (sharing.partition != Sharing::Partition::automatic || ranks.size() == 1) {
    return sharing.partition == Sharing::Partition::grid;
  }
  const Locality own = own_locality();
  std::array sums{own.dots,      own.a.entries,         own.a.squared_lengths, own.a.remote_dots,
                  own.b.entries, own.b.squared_lengths, own.b.remote_dots};
  static_assert(sizeof sums == sizeof own);
  ranks.sum(sums);
  return grid_moves_less(ProcessGrid(ranks.topology()),
                         {sums[0], {sums[1], sums[2], sums[3]}, {sums[4], sums[5], sums[6]}});
}

void require_room_on_grid(const comm::Context& context, const GridPlan& plan, OperandSize a,
                          OperandSize b, Index dots, EntryBytes bytes) {
  const auto part = [&](OperandSize size, int entry_bytes) {
    return (size.entries * entry_bytes + size.columns * kOffsetBytes) / plan.grid.size();
  };
  // One streamed piece arrives while another is in use.
  const Index pieces = plan.dots.streamed.pieces;
  const Index streamed =
      part(a, bytes.a) * plan.grid.columns() * std::min<Index>(pieces, 2) / pieces;
  const Index own_dots = dots / plan.grid.size();
  const Index scratch = std::min(own_dots / plan.dots.tiles(), dots_per_slab(context.device()));
  context.require_memory(
      {.device =
           static_cast<double>(part(a, bytes.a) + streamed + part(b, bytes.b) * plan.grid.rows() +
                               own_dots * bytes.dot + scratch * kScratchBytesPerDot)},
      fmt::format("a product with a mask of {} entries, on a grid of {} x {} ranks,", dots,
                  plan.grid.rows(), plan.grid.columns()));
}

}  // namespace lockstep::sparse
