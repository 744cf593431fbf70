/// Merge path (Odeh, Green, Mwassi, Shmueli and Birk, 2012), by which the lanes of a warp take
/// equal shares of the merge of two columns.
///
/// Of two equal rows, the left goes first. So whenever a left row is taken, the right cursor stands
/// on that row's only possible match, even if the next lane or the next tile will take the match.
#pragma once

#include "lockstep/sparse/kernels/dot.hpp"

namespace lockstep::sparse::detail {

/// The merge steps of one lane in a tile. The number is odd, so that the lanes start in different
/// banks of shared memory.
inline constexpr Offset kLaneSteps = 7;
/// A tile is this many steps of the merge, and holds up to as many rows of each column.
inline constexpr Offset kTileSteps = kLanes * kLaneSteps;

LOCKSTEP_HD Offset min_offset(Offset x, Offset y) { return x < y ? x : y; }

/// The next rows of the two columns, from which one tile of the merge is taken.
template <class Row>
struct MergeTile {
  const Row* left;
  const Row* right;
  Offset left_length;
  Offset right_length;

  [[nodiscard]] LOCKSTEP_HD Offset steps() const {
    return min_offset(kTileSteps, left_length + right_length);
  }

  /// Finds by binary search where the merge path crosses a diagonal: the number of left rows among
  /// the first `diagonal` rows of the merge.
  [[nodiscard]] LOCKSTEP_HD Offset split_at(Offset diagonal) const {
    Offset low = diagonal - min_offset(diagonal, right_length);
    Offset high = min_offset(diagonal, left_length);
    while (low < high) {
      const Offset middle = (low + high) / 2;
      if (left[middle] <= right[diagonal - 1 - middle]) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }

  /// Takes one lane's steps, and records for each left row among them the offset of the equal right
  /// row, or `kNotFound`. Returns the left cursor, which for the last lane is the number of left
  /// rows in the tile.
  LOCKSTEP_HD Offset merge_lane(Offset lane, Offset* matches) const {
    const Offset begin = min_offset(lane * kLaneSteps, steps());
    const Offset end = min_offset(begin + kLaneSteps, steps());
    Offset l = split_at(begin);
    for (Offset r = begin - l; l + r < end && l < left_length;) {
      if (r == right_length || left[l] <= right[r]) {
        matches[l] = r < right_length && left[l] == right[r] ? r : kNotFound;
        ++l;
      } else {
        ++r;
      }
    }
    return l;
  }
};

}  // namespace lockstep::sparse::detail
