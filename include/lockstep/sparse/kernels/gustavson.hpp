/// The input of the numeric pass of Gustavson's method (1978), which computes C = AB a column at a
/// time: C(:, j) is the sum of A(:, k) B(k, j) over the entries of B(:, j), by ascending k.
#pragma once

#include "lockstep/sparse/kernels/dot.hpp"

namespace lockstep::sparse::detail {

/// The offsets [begin, end) in an array.
struct Segment {
  Offset begin;
  Offset end;
};

/// The patterns of A and B. A's rows are numbered so that 32 bits hold them.
struct OperandPatterns {
  const Offset* a_starts;
  const Offset* a_rows;
  const Offset* b_slots;  ///< For each entry B(k, j), the slot of A(:, k).
  Offset row_count;       ///< A's rows are all below this.

  /// The entries of the column of A that an entry of B multiplies.
  [[nodiscard]] LOCKSTEP_HD Segment a_column(Offset b_entry) const {
    const Offset slot = b_slots[b_entry];
    return {a_starts[slot], a_starts[slot + 1]};
  }
};

/// A warp of the GPU keeps at most this many of C's entries in shared memory.
inline constexpr Offset kTileEntries = 512;

/// Consecutive entries of one column of C, and the same column of B.
struct alignas(16) ColumnTile {
  Segment c;
  Segment b;
};

/// The values of C are to be computed at a given pattern. Terms outside the pattern are dropped.
struct NumericPass {
  OperandPatterns patterns;
  OperandView a;
  OperandView b;

  const ColumnTile* tiles;
  Offset tile_count;
  const Offset* c_rows;

  /// Set for each entry to whether it got no term. It is null if every entry is sure to get one.
  std::uint8_t* absent;
  void* values;
};

/// The entry of B that comes n-th. The ANY monoid keeps the term that comes last, and is to keep
/// that of the lowest k, so it takes the entries backwards.
template <class S>
LOCKSTEP_HD Offset nth_entry(Segment b, Offset n) {
  return kTakesFirst<S> ? b.end - 1 - n : b.begin + n;
}

}  // namespace lockstep::sparse::detail
