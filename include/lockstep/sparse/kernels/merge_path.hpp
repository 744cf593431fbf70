/// Merge path (Odeh, Green, Mwassi, Shmueli and Birk, 2012): lanes take equal shares of a merge.
///
/// On equal rows the left one goes first. So whenever a left row is taken, the right cursor stands
/// on its only possible partner, even if that is for the next lane or the next tile to take.
#pragma once

#include "lockstep/sparse/kernels/dot.hpp"

namespace lockstep::sparse::detail {

/// Odd, so that the lanes start in different banks of shared memory.
inline constexpr Offset kLaneSteps = 7;
/// A tile is this many steps of the merge, and holds up to as many rows of each column.
inline constexpr Offset kTile = kLanes * kLaneSteps;

LOCKSTEP_HD Offset least(Offset x, Offset y) { return x < y ? x : y; }

template <class Index>
struct MergeTile {
  const Index* left;
  const Index* right;
  Offset left_length;
  Offset right_length;

  [[nodiscard]] LOCKSTEP_HD Offset steps() const {
    return least(kTile, left_length + right_length);
  }

  /// How many left rows are among the first `diagonal` of the merge.
  [[nodiscard]] LOCKSTEP_HD Offset path(Offset diagonal) const {
    Offset low = diagonal - least(diagonal, right_length);
    Offset high = least(diagonal, left_length);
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

  /// Takes a lane's steps, and gives each left row among them its partner's place or `kNowhere`.
  /// Returns the left cursor, which for the last lane is the number of left rows taken.
  LOCKSTEP_HD Offset walk(Offset lane, Offset* partners) const {
    const Offset begin = least(lane * kLaneSteps, steps());
    const Offset end = least(begin + kLaneSteps, steps());
    Offset l = path(begin);
    for (Offset r = begin - l; l + r < end && l < left_length;) {
      if (r == right_length || left[l] <= right[r]) {
        partners[l] = r < right_length && left[l] == right[r] ? r : kNowhere;
        ++l;
      } else {
        ++r;
      }
    }
    return l;
  }
};

}  // namespace lockstep::sparse::detail
