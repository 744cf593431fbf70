/// The plan of a masked product on a grid of ranks: where each column and each dot product goes,
/// and how the stripes are cut. Nothing here communicates, so a dry run uses the same plan.
///
/// Each operand's columns are dealt to the ranks, and those of one rank are its *part*. A *stripe*
/// is the parts of A in one row of the grid, or those of B in one column. The rank at which two
/// stripes cross computes their dot products. Stripes travel in *pieces*, each of which has
/// a *slice* of every part. The rank keeps B's pieces, and A's stream past. A *tile* is a piece of
/// each stripe.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "lockstep/sparse/product.hpp"
#include "sparse/grid/process_grid.hpp"
#include "sparse/matrix/storage.hpp"

namespace lockstep::sparse {

/// Spreads ids over bins. Each run of `count` consecutive ids goes to the bins in turn, beginning
/// at a bin that a hash chooses. So the bins fill evenly, whatever the order or stride of the ids.
struct Bins {
  Index count;
  Index depth;  ///< The room in each bin.

  static Bins for_ids(Index ids, Index count) {
    return {count, std::max<Index>(exec::ceil_div(ids, count), 1)};
  }

  /// An id's offset within its bin.
  [[nodiscard]] LOCKSTEP_HD Index level_of(Index id) const { return id / count; }
  [[nodiscard]] LOCKSTEP_HD Index bin_of(Index id) const {
    const Index bin = id % count + first_bin(level_of(id));
    return bin < count ? bin : bin - count;
  }
  [[nodiscard]] LOCKSTEP_HD Index id_at(Index bin, Index level) const {
    return level * count + (bin + count - first_bin(level)) % count;
  }
  [[nodiscard]] LOCKSTEP_HD Index first_bin(Index level) const {
    constexpr Word kGoldenRatio = 0x9e3779b97f4a7c15;
    const Word mixed = level * kGoldenRatio;
    return ((mixed ^ mixed >> 32) * kGoldenRatio >> 32) * count >> 32;
  }
};

/// Where a column has been dealt: its owner's place in the grid, and its offset in that part.
struct Place {
  Index row;
  Index column;
  Index local;
};

/// What a kernel sees of how an operand's bins have been dealt.
struct DealView {
  /// A bin's word has three fields of this many bits: row, column, and offset among the part's
  /// bins.
  static constexpr int kFieldBits = 21;

  Bins bins;
  const Word* words;

  [[nodiscard]] LOCKSTEP_HD Place place_of(Index id) const {
    constexpr Word kField = (Word{1} << kFieldBits) - 1;
    const Word word = words[bins.bin_of(id)];
    return {word >> 2 * kFieldBits, word >> kFieldBits & kField,
            (word & kField) * bins.depth + bins.level_of(id)};
  }
};

/// The size of an operand whose ids are dense, so that a pointer for every column costs little.
struct OperandSize {
  Index columns;
  Index entries;

  [[nodiscard]] bool is_dense() const { return columns <= entries; }
};

/// How a stripe is cut.
struct Cut {
  Index pieces;
  Index width;  ///< The columns of a slice.

  /// A column's slot in its piece, if the owner is so far along the stripe's line. Each slice has a
  /// spare slot, because the slices lie in memory in the order of their arrival.
  [[nodiscard]] LOCKSTEP_HD Index slot(Index owner, Index local) const {
    return owner * (width + 1) + local % width;
  }
};

/// Addresses the dot products. The fields of a key are the rank, the tile, and the slot of A's
/// column.
struct DotAddressing {
  Cut streamed;
  Cut kept;
  int tile_shift;
  int rank_shift;

  [[nodiscard]] LOCKSTEP_HD Index tile(const Place& a, const Place& b) const {
    return a.local / streamed.width * kept.pieces + b.local / kept.width;
  }
  [[nodiscard]] LOCKSTEP_HD Word key(Index rank, const Place& a, const Place& b) const {
    return rank << rank_shift | tile(a, b) << tile_shift | streamed.slot(a.column, a.local);
  }
  [[nodiscard]] LOCKSTEP_HD Index tiles() const { return streamed.pieces * kept.pieces; }
};

enum StripeKind : std::uint8_t { kStreamed, kKept };

/// A piece, and the first tile that needs it.
struct Arrival {
  StripeKind stripe;
  Index piece;
  Index first_tile;
};

struct GridPlan {
  /// `batch_entries` is `Sharing::batch_entries`.
  GridPlan(const comm::Topology& topology, exec::Backend backend, OperandSize a, OperandSize b,
           Index batch_entries);

  /// The columns of one part of the operand that has these bins.
  [[nodiscard]] Index part_columns(const Bins& bins) const { return part_bins * bins.depth; }
  /// The slices of a part. A kept piece takes several at once.
  [[nodiscard]] Index slices() const { return dots.streamed.pieces; }

  /// Deals bins that are listed by ascending weight, and returns the words of a `DealView`. In each
  /// round every rank gets one of the heaviest bins left: the less it has, the heavier the bin.
  [[nodiscard]] std::vector<Word> deal(std::span<const Index> bins,
                                       std::span<const Index> weights) const;

  /// The pieces of both stripes, in the order of their transfers.
  [[nodiscard]] std::vector<Arrival> arrivals() const;

  ProcessGrid grid;
  Index part_bins;
  Bins a_bins;
  Bins b_bins;
  DotAddressing dots;
  /// Whether the pieces are large enough to repay a transport that leaves the GPU to the kernels.
  bool is_worth_hiding;
};

/// The width of the keys that say where an item goes, whose bits below `rank_shift` travel with it.
inline int key_width(Index ranks, int rank_shift) {
  return exec::width_for((ranks << rank_shift) - 1);
}

/// The width of those keys as they travel.
inline int sent_key_width(int rank_shift) { return key_width(1, rank_shift); }

/// One exchange that brings a piece.
struct PieceHop : Hop {
  enum Contents : std::uint8_t { kPointers, kRows, kValues };

  Contents contents;
};

/// One rank's view of a stripe.
class Stripe {
 public:
  /// `slice_entries` has the entries of each slice of each rank's part.
  Stripe(const GridPlan& plan, const comm::Topology& topology, int rank, StripeKind kind,
         std::span<const Index> slice_entries);

  [[nodiscard]] const Cut& cut() const { return cut_; }
  [[nodiscard]] Index parts() const { return gather_.line().size(); }
  /// The offsets in a piece's arrays at which each part's pointers begin, and its entries. The
  /// arrays' sizes come last.
  [[nodiscard]] std::vector<Index> pointer_offsets() const;
  [[nodiscard]] std::vector<Index> entry_offsets(Index piece) const;
  /// The range of the rank's own entries that goes into a piece.
  [[nodiscard]] std::array<Index, 2> own_entries(Index piece) const {
    return {own_starts_[piece], own_starts_[piece + 1]};
  }
  /// The exchanges that bring a piece, in their order. Iso values have the width 0.
  [[nodiscard]] std::vector<PieceHop> hops(Index piece, int row_width, int value_width) const;

 private:
  AllGather gather_;
  Cut cut_;
  std::vector<std::vector<Index>> entries_;  ///< For each piece and part.
  std::vector<Index> own_starts_;
};

/// Sums over the ranks that show how much a partition into ranges would move.
struct Locality {
  /// An operand's entries, its columns' squared lengths, and the dot products for which the rank
  /// that has them lacks this operand's column.
  struct Operand {
    Index entries = 0;
    Index squared_lengths = 0;
    Index remote_dots = 0;
  };

  Index dots = 0;
  Operand a;
  Operand b;
};

/// A column's contribution to `squared_lengths`, which is capped so that no sum overflows.
LOCKSTEP_HD Index squared_length(Index length) {
  constexpr Index kCap = Index{1} << 20;
  return length * (length < kCap ? length : kCap);
}

/// Whether the ranks would receive fewer entries on a grid than by fetching the columns that they
/// lack.
bool grid_moves_less(const ProcessGrid& grid, const Locality& sums);

}  // namespace lockstep::sparse
