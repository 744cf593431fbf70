/// How the pairs of atoms are cut up. A block is 32 atoms in a row, and a tile is the pairs between
/// two blocks. Block b meets blocks b to b + blocks / 2, wrapping round, so all have equal work.
///
/// A strip is some of one block's tiles. It is the unit that one thread or warp sums in floating
/// point, and that ranks share out. Its shape depends on the atom count alone.
#pragma once

#include "md/arithmetic.hpp"

namespace lockstep::md {

inline constexpr int kBlockAtoms = 32;

/// The items of a list that are a rank's: every `ranks`-th, from its own number on.
struct Shard {
  int rank;
  int ranks;

  [[nodiscard]] LOCKSTEP_HD int count(int items) const {
    return (items - rank + ranks - 1) / ranks;
  }
  [[nodiscard]] LOCKSTEP_HD int item(int own) const { return own * ranks + rank; }
  [[nodiscard]] LOCKSTEP_HD bool owns(int item) const { return item % ranks == rank; }
};

/// A tile's pairs that have exceptions: bit j of word i is for atom i of the row and j of the
/// column.
using TileMask = std::array<std::uint32_t, kBlockAtoms>;

struct TileGrid {
  int atoms;
  int blocks;
  int strips_per_row;
  Shard shard;
  /// Tiles with exceptions, by row: those from `first_masked[row]` on.
  const int* first_masked;
  const int* masked_columns;
  const TileMask* masks;

  [[nodiscard]] LOCKSTEP_HD int own_strips() const { return shard.count(blocks * strips_per_row); }

  /// How many tiles a row has. With an even count of blocks, two opposite ones meet only once.
  [[nodiscard]] LOCKSTEP_HD int row_tiles(int row) const {
    return blocks / 2 + (2 * row >= blocks && blocks % 2 == 0 ? 0 : 1);
  }

  /// A strip has every `strips_per_row`-th tile of its row, so that the slow ones, near the
  /// diagonal, are spread out and come first.
  struct Strip {
    int row;
    int first_tile;
  };
  [[nodiscard]] LOCKSTEP_HD Strip strip(int own) const {
    const int index = shard.item(own);
    return {index % blocks, index / blocks};
  }
  [[nodiscard]] LOCKSTEP_HD int column(int row, int tile) const {
    return row + tile < blocks ? row + tile : row + tile - blocks;
  }

  /// Padding repeats the last atom's values.
  [[nodiscard]] LOCKSTEP_HD int source(int atom) const { return std::min(atom, atoms - 1); }
  /// The atom from which a row's tiles measure positions, so that floats can hold them.
  [[nodiscard]] LOCKSTEP_HD int origin(int row) const {
    return source(row * kBlockAtoms + kBlockAtoms / 2);
  }

  /// Whether each of the tile's pairs is a real one.
  [[nodiscard]] LOCKSTEP_HD bool is_full(int row, int column) const {
    return row != column && (std::max(row, column) + 1) * kBlockAtoms <= atoms;
  }

  /// The column's atoms that pair with atom `i` of the row, as bits.
  [[nodiscard]] LOCKSTEP_HD std::uint32_t partners(int row, int column, int i) const {
    const int padding = std::max((column + 1) * kBlockAtoms - atoms, 0);
    const std::uint32_t later = row == column ? ~std::uint32_t{1} << i : ~std::uint32_t{0};
    return row * kBlockAtoms + i < atoms ? later & ~std::uint32_t{0} >> padding : 0;
  }

  /// Null if the tile has no exceptions.
  [[nodiscard]] LOCKSTEP_HD const TileMask* mask(int row, int column) const {
    const TileMask* found = nullptr;
    for (int k = first_masked[row]; k < first_masked[row + 1]; ++k) {
      found = masked_columns[k] == column ? masks + k : found;
    }
    return found;
  }
};

template <class Real, std::size_t N>
using Values = std::array<Real, N>;

/// Between two atoms whose first three words are their positions.
template <class Real, std::size_t N>
LOCKSTEP_HD Values<Real, 3> separation(const Values<Real, N>& a, const Values<Real, N>& b) {
  return {b[0] - a[0], b[1] - a[1], b[2] - a[2]};
}

/// The box around a row's atoms.
template <class Real>
struct Box {
  std::array<Real, 3> low;
  std::array<Real, 3> high;

  /// From an atom whose first three words are its position.
  template <class Words>
  [[nodiscard]] LOCKSTEP_HD Real squared_gap(const Words& atom) const {
    std::array<Real, 3> gap{};
    LOCKSTEP_UNROLL
    for (int c = 0; c < 3; ++c) {
      gap[c] = std::max(std::max(low[c] - atom[c], atom[c] - high[c]), Real{0});
    }
    return dot(gap, gap);
  }
};

/// Squared distances that sort tiles, by the gap between the row's box and the column's atoms.
template <class Real>
struct Reach {
  Real far;   ///< Beyond this, a full tile without exceptions takes the short formulas.
  Real none;  ///< Beyond this it is skipped.
};

/// One pass over all pairs. `cpu.cpp` and `gpu_tiles.cuh` each have a schedule for it, which takes
/// from the pass:
///   Words, Sums    arrays of an atom's values, position first, and of what it collects;
///   load, commit   from and to device memory;
///   add<kFar>      one pair; true if it is too close for that, and is left to `add_close`.
template <class Pass>
struct Strips {
  TileGrid grid;
  Pass pass;
};

/// What a tile knows of one pair. In a far tile, it is present and has no exception.
struct Pairing {
  bool present = true;
  bool excepted = false;
};

}  // namespace lockstep::md
