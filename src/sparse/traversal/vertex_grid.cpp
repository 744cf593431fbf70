/// Lays the vertices out on the grid, and exchanges arrays along its lines.
#include "sparse/traversal/vertex_grid.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "lockstep/error.hpp"

namespace lockstep::sparse {

VertexGrid::VertexGrid(const comm::Context& context, Index vertices)
    : context_(&context),
      vertices_(vertices),
      bins_(Bins::for_ids(vertices, context.ranks().size())) {
  const ProcessGrid grid(ranks().topology());
  const auto rank = static_cast<Index>(ranks().rank());
  own_ = bins_.depth - (bins_.id_at(rank, bins_.depth - 1) < vertices ? 0 : 1);
  bins_.depth = exec::round_up<Index>(bins_.depth, kWordBits);
  row_ = grid.row_through(ranks().rank());
  column_ = grid.column_through(ranks().rank());
  std::ranges::sort(row_);
  std::ranges::sort(column_);
  if (depth() > exec::kMaxArraySize / grid.columns()) {
    throw InputError(fmt::format(
        "a graph of {} vertices is too big: a row of the grid of ranks would hold more than the "
        "limit of {}; use more ranks, or if most vertices have no edges, give it as an edge list",
        vertices, exec::kMaxArraySize));
  }

  // What a traversal keeps for each own vertex, and for each offset in a line, at most.
  constexpr double kOwnBytes = 96;
  constexpr double kLineBytes = 32;
  context.require_memory(
      {.device = kOwnBytes * static_cast<double>(depth()) +
                 kLineBytes * static_cast<double>(span(Line::row) + span(Line::column))},
      fmt::format("a graph of {} vertices", vertices));

  std::vector<Index> lines;
  std::vector<Index> in_row(grid.rows());
  std::vector<Index> in_column(grid.columns());
  for (int r = 0; r < ranks().size(); ++r) {
    lines.insert(lines.end(), {grid.row_of(r), grid.column_of(r), in_row[grid.row_of(r)]++,
                               in_column[grid.column_of(r)]++});
  }
  lines_ = Array(context.device(), lines, kOffsetBytes);
  grid_ranks_ = Array(context.device(), grid.ranks(), kOffsetBytes);
}

Index VertexGrid::first_offset(Line line) const {
  return (std::ranges::find(ranks_of(line), ranks().rank()) - ranks_of(line).begin()) * depth();
}

Array VertexGrid::expand(Line line, const Array& own) const {
  return ranks_in(line) == 1 ? own : comm::concatenate(*context_, own, ranks_of(line));
}

comm::Shuffle VertexGrid::to_owners(Line line, const std::vector<Index>& cuts) const {
  const std::vector<int>& owners = ranks_of(line);
  std::vector<Index> sent;
  for (int r = 0; r <= ranks().size(); ++r) {
    sent.push_back(cuts[std::ranges::lower_bound(owners, r) - owners.begin()]);
  }
  return {*context_, sent};
}

}  // namespace lockstep::sparse
