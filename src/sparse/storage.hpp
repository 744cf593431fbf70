/// How a rank holds its part of a matrix.
#pragma once

#include <bit>
#include <vector>

#include "exec/arrays/array.hpp"
#include "exec/share.hpp"
#include "lockstep/sparse/kernels/batch.hpp"
#include "lockstep/sparse/matrix.hpp"

namespace lockstep::sparse {

using exec::Array;
using exec::kOffsetBytes;
using exec::Offset;
using exec::share;
using exec::View;
using exec::Word;

/// Bytes of an index below `dimension`. All ones is then no index, as the kernels need.
inline int index_width(Word dimension) { return exec::width_for(dimension); }
/// Bits of a number below `bound`.
inline int bits_below(Word bound) { return bound > 0 ? 64 - std::countl_zero(bound - 1) : 0; }

inline int value_width(Type type) {
  if (type == Type::boolean) {
    return 1;
  }
  return type == Type::int32 || type == Type::fp32 ? 4 : 8;
}

/// Entries in coordinate form. Values are bits, and a constant array makes them iso.
struct Entries {
  Array rows;
  Array columns;
  Array values;

  [[nodiscard]] Word size() const { return rows.size(); }
};

/// What a kernel sees of `Columns`. A column's slot is its position among those held.
struct ColumnsView {
  Word first;
  Word slots;
  View ids;
  Offset* hash;
  int hash_bits;
  const Offset* starts;
  View rows;
  View values;

  /// Where the search for an id begins: Fibonacci hashing, with the high half folded in first.
  [[nodiscard]] LOCKSTEP_HD Word home(Word id) const {
    return (id ^ id >> 32) * 0x9e3779b97f4a7c15 >> (64 - hash_bits);
  }
  [[nodiscard]] LOCKSTEP_HD Word after(Word cell) const {
    return (cell + 1) & ((Word{1} << hash_bits) - 1);
  }

  /// A column that isn't held gets slot number `slots`, which is empty.
  [[nodiscard]] LOCKSTEP_HD Word slot(Word id) const {
    if (hash == nullptr) {
      return id - first < slots ? id - first : slots;
    }
    Word cell = home(id);
    while (hash[cell] != slots && ids[hash[cell]] != id) {
      cell = after(cell);
    }
    return hash[cell];
  }

  [[nodiscard]] LOCKSTEP_HD Word id(Word slot) const {
    return hash == nullptr ? first + slot : ids[slot];
  }
  [[nodiscard]] LOCKSTEP_HD Offset length(Word slot) const {
    return starts[slot + 1] - starts[slot];
  }

  /// The place of a row in a column, or `kNowhere`.
  [[nodiscard]] LOCKSTEP_HD Word find(Word slot, Word row) const {
    const Word p = rows.lower_bound(starts[slot], starts[slot + 1], row);
    return p < starts[slot + 1] && rows[p] == row ? p : detail::kNowhere;
  }
};

/// Compressed columns, each with ascending rows. The sparse form has a slot for every column from
/// `first` on. The hypersparse form lists its columns in `ids`, and finds them through `hash`.
struct Columns {
  Word first = 0;
  Array ids;
  Array hash;    ///< Slots, by open addressing, in a power of two of cells.
  Array starts;  ///< For each slot, for the empty one, and for its end.
  Array rows;
  Array values;

  [[nodiscard]] Word slots() const { return starts.size() - 2; }
  [[nodiscard]] Word size() const { return rows.size(); }

  [[nodiscard]] ColumnsView view() const {
    return {first,         slots(),     ids.view(),   hash.data(), bits_below(hash.size()),
            starts.data(), rows.view(), values.view()};
  }
};

struct detail::MatrixData {
  const comm::Context* context;
  Shape shape;
  Type type;
  /// Rank r owns the columns from `bounds[r]` to `bounds[r + 1]`.
  std::vector<Word> bounds;
  Word entry_count;
  Columns own;
};

using detail::MatrixData;

}  // namespace lockstep::sparse
