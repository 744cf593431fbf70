/// The layout of the fields and couplings in the minimiser's vector, and their partition over the
/// ranks.
///
/// The columns form a ring, and each column owns its fields and its pairs with the half of the ring
/// ahead of it. Every pair is thus stored once, as a q x q block, and every column owns the same
/// number of values. The other pairs of a rank's columns lie in its halo, as copies of blocks that
/// other ranks own.
#pragma once

#include <cstdint>

#include "lockstep/exec/portable.hpp"
#include "potts/model/column_range.hpp"

namespace lockstep::potts {

/// A pair of columns, and which of them owns it.
struct ColumnPair {
  int owner;
  int other;
};

struct ColumnPartition {
  int length;
  int states;
  Range own;

  /// Returns the number of blocks that a column stores. If the length is even, half of the columns
  /// leave their last block zero.
  [[nodiscard]] LOCKSTEP_HD int blocks_per_column() const { return length / 2; }
  [[nodiscard]] LOCKSTEP_HD std::int64_t block_size() const {
    return std::int64_t{states} * states;
  }
  [[nodiscard]] LOCKSTEP_HD std::int64_t values_per_column() const {
    return states - 1 + blocks_per_column() * block_size();
  }

  /// Returns the column that lies `steps` ahead of i on the ring, or behind i if `steps` is
  /// negative.
  [[nodiscard]] LOCKSTEP_HD int shifted(int i, int steps) const {
    return (i + steps + length) % length;
  }
  [[nodiscard]] LOCKSTEP_HD int distance(int i, int j) const {
    return j - i + (j < i ? length : 0);
  }

  /// Returns whether column i owns its pair with j.
  [[nodiscard]] LOCKSTEP_HD bool owns_pair(int i, int j) const {
    const int twice = 2 * distance(i, j);
    return twice > 0 && (twice < length || (twice == length && i < j));
  }

  /// Returns whether another rank owns the pair of this rank's column i with j.
  [[nodiscard]] LOCKSTEP_HD bool is_in_halo(int i, int j) const {
    return !own.contains(j) && !owns_pair(i, j);
  }

  /// Returns how far behind a column of `panel` another of this rank's columns can own their pair.
  /// Only on a rank with over half of the ring can it lie beyond the ring's start.
  [[nodiscard]] int local_reach(Range panel) const {
    return 2 * own.size() > length ? blocks_per_column() : panel.end - 1 - own.begin;
  }

  /// These return offsets in a rank's part of a vector. Within a block, the state at j varies
  /// faster.
  [[nodiscard]] LOCKSTEP_HD std::int64_t field_offset(int i) const {
    return (i - own.begin) * values_per_column();
  }
  [[nodiscard]] LOCKSTEP_HD std::int64_t block_offset(int i, int j) const {
    return field_offset(i) + states - 1 + (distance(i, j) - 1) * block_size();
  }
};

/// The couplings of a rank's own columns i with all columns j, wherever they lie. `T` is `float` or
/// `const float`.
template <class T>
struct CouplingView {
  ColumnPartition partition;
  T* vector;
  float* halo;
  /// For each own column i and each column j whose pair is in the halo, the pair's block there.
  const std::int32_t* slots;

  [[nodiscard]] LOCKSTEP_HD std::int64_t slot_offset(int i, int j) const {
    return slots[std::int64_t{i - partition.own.begin} * partition.length + j] *
           partition.block_size();
  }

  /// Returns a pair's block, in which the owning column's state is the slower index.
  [[nodiscard]] LOCKSTEP_HD T* block(int i, int j) const {
    if (partition.owns_pair(i, j)) {
      return vector + partition.block_offset(i, j);
    }
    return partition.own.contains(j) ? vector + partition.block_offset(j, i)
                                     : halo + slot_offset(i, j);
  }
};

}  // namespace lockstep::potts
