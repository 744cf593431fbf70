/// Where each parameter lives.
///
/// The columns form a ring, and each keeps its fields and its pairs with the half of the ring ahead
/// of it. So every pair is stored once, and every column's record has the same size. A rank's other
/// pairs are ghosts: copies of blocks that other ranks keep.
#pragma once

#include <cstdint>

#include "exec/share.hpp"
#include "lockstep/exec/portable.hpp"

namespace lockstep::potts {

struct Range {
  int begin;
  int end;

  [[nodiscard]] LOCKSTEP_HD int size() const { return end - begin; }
  [[nodiscard]] LOCKSTEP_HD bool holds(int i) const { return begin <= i && i < end; }
};

inline Range columns_of(int length, int rank, int ranks) {
  return {static_cast<int>(exec::share(length, rank, ranks)),
          static_cast<int>(exec::share(length, rank + 1, ranks))};
}

struct Shard {
  int length;
  int states;
  Range own;

  /// Blocks in a record. If the length is even, half of the records leave their last one zero.
  [[nodiscard]] LOCKSTEP_HD int reach() const { return length / 2; }
  [[nodiscard]] LOCKSTEP_HD std::int64_t block_size() const {
    return std::int64_t{states} * states;
  }
  [[nodiscard]] LOCKSTEP_HD std::int64_t record() const {
    return states - 1 + reach() * block_size();
  }

  /// The column that many places ahead of i, or behind it.
  [[nodiscard]] LOCKSTEP_HD int ahead(int i, int places) const {
    return (i + places + length) % length;
  }
  [[nodiscard]] LOCKSTEP_HD int distance(int i, int j) const {
    return j - i + (j < i ? length : 0);
  }

  /// Whether column i keeps its pair with j.
  [[nodiscard]] LOCKSTEP_HD bool keeps(int i, int j) const {
    const int twice = 2 * distance(i, j);
    return twice > 0 && (twice < length || (twice == length && i < j));
  }

  /// Places in a rank's part of a vector. In a block, the state at j is the faster.
  [[nodiscard]] LOCKSTEP_HD std::int64_t fields(int i) const { return (i - own.begin) * record(); }
  [[nodiscard]] LOCKSTEP_HD std::int64_t block(int i, int j) const {
    return fields(i) + states - 1 + (distance(i, j) - 1) * block_size();
  }
};

/// The pairs of a rank's own columns i, kept or not. `T` is `float` or `const float`.
template <class T>
struct Pairs {
  Shard shard;
  T* vector;
  float* ghosts;
  /// For each own i and each j of another rank: its block in the ghosts, or among the lent ones.
  const std::int32_t* slots;

  [[nodiscard]] LOCKSTEP_HD std::int64_t slot_place(int i, int j) const {
    return slots[std::int64_t{i - shard.own.begin} * shard.length + j] * shard.block_size();
  }

  /// The keeper's state is the slower index.
  [[nodiscard]] LOCKSTEP_HD T* block(int i, int j) const {
    if (shard.keeps(i, j)) {
      return vector + shard.block(i, j);
    }
    return shard.own.holds(j) ? vector + shard.block(j, i) : ghosts + slot_place(i, j);
  }
};

}  // namespace lockstep::potts
