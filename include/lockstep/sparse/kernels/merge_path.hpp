/// Merge path (Odeh, Green, Mwassi, Shmueli and Birk, 2012): lanes take equal shares of a merge.
///
/// On equal rows the left one goes first. So whenever a left row is taken, the right cursor stands
/// on its only possible partner, even if that is for the next lane or the next tile to take.
#pragma once

#include "lockstep/sparse/kernels/dot.hpp"

namespace lockstep::sparse::detail {

/// Odd, so that the lanes start in different banks of shared memory.
inline constexpr Place kLaneSteps = 7;
/// A tile is this many steps of the merge, and holds up to as many rows of each column.
inline constexpr Place kTile = kLanes * kLaneSteps;

LOCKSTEP_HD Place least(Place x, Place y) { return x < y ? x : y; }

template <class Index>
struct MergeTile {
  const Index* left;
  const Index* right;
  Place left_length;
  Place right_length;

  [[nodiscard]] LOCKSTEP_HD Place steps() const { return least(kTile, left_length + right_length); }

  /// How many left rows are among the first `diagonal` of the merge.
  [[nodiscard]] LOCKSTEP_HD Place path(Place diagonal) const {
    Place low = diagonal - least(diagonal, right_length);
    Place high = least(diagonal, left_length);
    while (low < high) {
      const Place middle = (low + high) / 2;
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
  LOCKSTEP_HD Place walk(Place lane, Place* partners) const {
    const Place begin = least(lane * kLaneSteps, steps());
    const Place end = least(begin + kLaneSteps, steps());
    Place l = path(begin);
    for (Place r = begin - l; l + r < end && l < left_length;) {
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
