/// Chooses the pieces and the bins, and lists the messages of a piece.
#include "sparse/grid/grid_plan.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

namespace lockstep::sparse {
namespace {

using exec::ceil_div;

/// A piece's offsets have 31 bits, of which this leaves one for an uneven deal.
constexpr Index kMaxPieceEntries = Index{1} << 30;
/// A kept piece has this many times the entries of a batch that the user has chosen.
constexpr Index kBatchesPerKeptPiece = 8;

/// The entries of a piece whose transfer takes long enough to repay a tile of its own.
Index worthwhile_piece(const comm::Topology& topology, exec::Backend backend) {
  if (backend == exec::Backend::cpu) {
    return Index{1} << 17;
  }
  return Index{1} << (topology.nodes() > 1 ? 26 : 27);
}

/// The streamed stripe's pieces. Each costs launches, and builds the kept columns' bitmaps again.
/// So there are only enough to hide most of the transfers, and to keep a piece within about twice
/// the kept stripe.
Index default_pieces(const ProcessGrid& grid, Index stripe_entries, Index worthwhile) {
  constexpr Index kEnoughToHide = 3;
  return std::max({std::min(ceil_div(stripe_entries, worthwhile), kEnoughToHide),
                   ceil_div(grid.columns(), 2 * grid.rows())});
}

}  // namespace

GridPlan::GridPlan(const comm::Topology& topology, exec::Backend backend, OperandSize a,
                   OperandSize b, Index batch_entries)
    : grid(topology) {
  constexpr Index kMaxBatches = 256;
  constexpr Index kBins = 4096;  // The GPU sorts so many in one launch.
  const Index a_stripe = std::max({a.entries, a.columns, grid.size()}) / grid.rows();
  const Index b_stripe = std::max({b.entries, b.columns, grid.size()}) / grid.columns();
  const Index worthwhile = worthwhile_piece(topology, backend);
  Index streamed = default_pieces(grid, a_stripe, worthwhile);
  is_worth_hiding = a_stripe > worthwhile;
  Index kept = 1;
  if (batch_entries > 0) {
    streamed = std::min(ceil_div(a_stripe, batch_entries), kMaxBatches);
    kept = std::min(ceil_div(b_stripe, batch_entries), kMaxBatches) / kBatchesPerKeptPiece;
  }
  kept = std::max(kept, ceil_div(b_stripe, kMaxPieceEntries));
  streamed = exec::round_up(std::max(streamed, ceil_div(a_stripe, kMaxPieceEntries)), kept);

  const Index bins = std::clamp<Index>(std::max(a.columns, b.columns), 1, kBins);
  part_bins = exec::round_up(ceil_div(bins, grid.size()), streamed);
  a_bins = Bins::for_ids(a.columns, part_bins * grid.size());
  b_bins = Bins::for_ids(b.columns, part_bins * grid.size());
  dots = {{streamed, part_columns(a_bins) / streamed}, {kept, part_columns(b_bins) / kept}};
  dots.tile_shift = bits_below(dots.streamed.slot(grid.columns(), 0));
  dots.rank_shift = dots.tile_shift + bits_below(dots.tiles());
}

std::vector<Word> GridPlan::deal(std::span<const Index> bins,
                                 std::span<const Index> weights) const {
  // Neighbouring seats lie on a diagonal, so that the heaviest bins share no row and no column.
  std::vector<Word> places(grid.size());
  std::vector<std::pair<Index, Index>> loads_and_seats(grid.size());
  for (Index seat = 0; seat < grid.size(); ++seat) {
    const Index row = seat % grid.rows();
    const Index column =
        (seat / grid.rows() + row * (grid.columns() / grid.rows())) % grid.columns();
    places[seat] = (row << DealView::kFieldBits | column) << DealView::kFieldBits;
    loads_and_seats[seat].second = seat;
  }
  std::vector<Word> words(bins.size());
  Index left = bins.size();
  for (Index round = 0; round < part_bins; ++round) {
    // The rounds go to a part's slices in turn, forwards and then backwards.
    const Index lap = round / slices();
    const Index slice = lap % 2 == 0 ? round % slices() : slices() - 1 - round % slices();
    const Index offset = slice * (part_bins / slices()) + lap;
    std::ranges::sort(loads_and_seats);
    for (auto& [load, seat] : loads_and_seats) {
      --left;
      load += weights[left];
      words[bins[left]] = places[seat] | offset;
    }
  }
  return words;
}

std::vector<Arrival> GridPlan::arrivals() const {
  std::vector<Arrival> all{{kKept, 0, 0}, {kStreamed, 0, 0}};
  for (Index piece = 1; piece < dots.kept.pieces; ++piece) {
    all.push_back({kKept, piece, piece});
  }
  for (Index piece = 1; piece < dots.streamed.pieces; ++piece) {
    all.push_back({kStreamed, piece, piece * dots.kept.pieces});
  }
  return all;
}

Stripe::Stripe(const GridPlan& plan, const comm::Topology& topology, int rank, StripeKind kind,
               std::span<const Index> slice_entries)
    : gather_(topology,
              kind == kKept ? plan.grid.column_through(rank) : plan.grid.row_through(rank), rank),
      cut_(kind == kKept ? plan.dots.kept : plan.dots.streamed),
      entries_(cut_.pieces),
      own_starts_{0} {
  const Index slices = plan.slices() / cut_.pieces;
  const auto entries_of = [&](int owner, Index piece) {
    const auto some = slice_entries.subspan(owner * plan.slices() + piece * slices, slices);
    return std::accumulate(some.begin(), some.end(), Index{0});
  };
  for (Index piece = 0; piece < cut_.pieces; ++piece) {
    for (const int owner : gather_.line()) {
      entries_[piece].push_back(entries_of(owner, piece));
    }
    own_starts_.push_back(own_starts_.back() + entries_of(rank, piece));
  }
}

std::vector<Index> Stripe::pointer_offsets() const {
  return gather_.offsets(std::vector(parts(), cut_.width + 1));
}

std::vector<Index> Stripe::entry_offsets(Index piece) const {
  return gather_.offsets(entries_[piece]);
}

std::vector<PieceHop> Stripe::hops(Index piece, int row_width, int value_width) const {
  const auto pointers = gather_.hops(std::vector(parts(), cut_.width + 1), kOffsetBytes);
  const auto rows = gather_.hops(entries_[piece], row_width);
  const auto values = gather_.hops(entries_[piece], value_width);
  std::vector<PieceHop> all;
  for (std::size_t hop = 0; hop < rows.size(); ++hop) {
    all.push_back({pointers.at(hop), PieceHop::kPointers});
    all.push_back({rows.at(hop), PieceHop::kRows});
    if (value_width > 0) {
      all.push_back({values.at(hop), PieceHop::kValues});
    }
  }
  return all;
}

bool grid_moves_less(const ProcessGrid& grid, const Locality& sums) {
  // A dot product meets a column in proportion to the column's length.
  const auto fetched = [](const Locality::Operand& operand) {
    return static_cast<double>(operand.remote_dots) * static_cast<double>(operand.squared_lengths) /
           static_cast<double>(std::max<Index>(operand.entries, 1));
  };
  const Index on_grid =
      sums.a.entries * grid.columns() + sums.b.entries * grid.rows() + 2 * sums.dots;
  return static_cast<double>(on_grid) < fetched(sums.a) + fetched(sums.b);
}

}  // namespace lockstep::sparse
