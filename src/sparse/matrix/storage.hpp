/// How a rank stores its columns of a matrix: as coordinate lists (COO), or as compressed sparse
/// columns (CSC), which may be hypersparse (DCSC).
#pragma once

#include <bit>
#include <vector>

#include "exec/arrays/array.hpp"
#include "exec/share.hpp"
#include "lockstep/sparse/kernels/buckets.hpp"
#include "lockstep/sparse/matrix.hpp"

namespace lockstep::sparse {

using exec::Array;
using exec::Index;
using exec::kOffsetBytes;
using exec::Offset;
using exec::share;
using exec::View;
using exec::Word;

/// The bytes of an index below `dimension`. The word of all ones is then never a valid index, as
/// the kernels require.
inline int index_width(Index dimension) { return exec::width_for(dimension); }

/// The number of bits that hold any number below `bound`.
inline int bits_below(Index bound) { return bound > 0 ? 64 - std::countl_zero(bound - 1) : 0; }

/// The bytes of one value.
inline int value_width(Type type) {
  if (type == Type::boolean) {
    return 1;
  }
  return type == Type::int32 || type == Type::fp32 ? 4 : 8;
}

/// Entries in coordinate form. `values` holds raw bits, and is a constant array if the entries are
/// iso-valued, which means that all have the same value.
struct Coo {
  Array rows;
  Array columns;
  Array values;

  [[nodiscard]] Index size() const { return rows.size(); }
};

/// What a kernel sees of a `Csc`. A column's id is its index in the whole matrix, and its slot is
/// its position among the columns that the `Csc` stores.
struct CscView {
  Index first_id;
  Index slots;
  View ids;
  Offset* hash;
  int hash_bits;
  const Offset* starts;
  View rows;
  View values;

  /// The hash cell at which the search for an id begins: Fibonacci hashing, after the id's high
  /// half is folded into its low half.
  [[nodiscard]] LOCKSTEP_HD Index first_probe(Index id) const {
    constexpr Word kGoldenRatio = 0x9e3779b97f4a7c15;
    return (id ^ id >> 32) * kGoldenRatio >> (64 - hash_bits);
  }
  [[nodiscard]] LOCKSTEP_HD Index next_probe(Index cell) const {
    return (cell + 1) & ((Index{1} << hash_bits) - 1);
  }

  /// A column's slot. A column that isn't stored gets the slot numbered `slots`, which is empty.
  [[nodiscard]] LOCKSTEP_HD Index slot(Index id) const {
    if (hash == nullptr) {
      return id - first_id < slots ? id - first_id : slots;
    }
    Index cell = first_probe(id);
    while (hash[cell] != slots && ids[hash[cell]] != id) {
      cell = next_probe(cell);
    }
    return hash[cell];
  }

  [[nodiscard]] LOCKSTEP_HD Index id(Index slot) const {
    return hash == nullptr ? first_id + slot : ids[slot];
  }
  [[nodiscard]] LOCKSTEP_HD Offset length(Index slot) const {
    return starts[slot + 1] - starts[slot];
  }

  /// The offset of a column's entry in the given row, by binary search, or `kNotFound`.
  [[nodiscard]] LOCKSTEP_HD Index find(Index slot, Index row) const {
    const Index p = rows.lower_bound(starts[slot], starts[slot + 1], row);
    return p < starts[slot + 1] && rows[p] == row ? p : detail::kNotFound;
  }
};

/// Compressed sparse columns, each with ascending rows. The ordinary form has a slot for every
/// column from `first_id` on. The hypersparse form (DCSC) has slots only for the columns that have
/// entries, lists them in `ids`, and finds them through `hash`.
struct Csc {
  Index first_id = 0;
  Array ids;
  Array hash;    ///< A table of slots with linear probing, whose size is a power of two.
  Array starts;  ///< The column pointers: one for each slot, the empty slot, and the end.
  Array rows;
  Array values;

  [[nodiscard]] Index slots() const { return starts.size() - 2; }
  [[nodiscard]] Index size() const { return rows.size(); }

  [[nodiscard]] CscView view() const {
    return {first_id,      slots(),     ids.view(),   hash.data(), bits_below(hash.size()),
            starts.data(), rows.view(), values.view()};
  }
};

/// A matrix's shape, and the 1-D partition of its columns among the ranks.
struct Distribution {
  const comm::Context* context;
  Shape shape;
  /// Rank r owns the columns from `partition[r]` up to `partition[r + 1]`.
  std::vector<Index> partition;

  [[nodiscard]] const comm::Communicator& ranks() const { return context->ranks(); }
};

struct detail::MatrixData : Distribution {
  Type type;
  Index entry_count;  ///< The entries of all ranks together.
  Csc local;          ///< This rank's columns.
};

using detail::MatrixData;

}  // namespace lockstep::sparse
