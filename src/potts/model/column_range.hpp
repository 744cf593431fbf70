/// Ranges of columns, and the share of the columns that each rank holds.
#pragma once

#include "exec/share.hpp"
#include "lockstep/exec/portable.hpp"

namespace lockstep::potts {

/// The columns or sequences from `begin` up to, but not including, `end`.
struct Range {
  int begin;
  int end;

  [[nodiscard]] LOCKSTEP_HD int size() const { return end - begin; }
  [[nodiscard]] LOCKSTEP_HD bool contains(int i) const { return begin <= i && i < end; }
  /// Returns element `index` of an arc: a range that begins within a ring of `size` elements, and
  /// may go on past the ring's end.
  [[nodiscard]] LOCKSTEP_HD int around(int index, int size) const {
    return begin + index - (begin + index < size ? 0 : size);
  }
};

/// Returns the columns that rank `rank` of `ranks` holds.
inline Range columns_of(int length, int rank, int ranks) {
  return {static_cast<int>(exec::share(length, rank, ranks)),
          static_cast<int>(exec::share(length, rank + 1, ranks))};
}

}  // namespace lockstep::potts
