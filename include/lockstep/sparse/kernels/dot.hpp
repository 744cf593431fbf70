/// One dot product of two sparse columns: its terms, and the order in which they are added.
///
/// Every kernel of both back ends adds an entry's terms one after another, by ascending row, from
/// the monoid's identity. A kernel departs from that order only where no result can tell.
#pragma once

#include "lockstep/sparse/kernels/buckets.hpp"
#include "lockstep/sparse/semiring.hpp"

namespace lockstep::sparse::detail {

/// The width of a warp.
inline constexpr Offset kLanes = 32;

/// A shorter column of at most this length would leave most of a warp idle, so one thread takes it.
inline constexpr Offset kMaxSequentialLength = 8;

LOCKSTEP_HD bool suits_one_thread(Offset shorter, Offset longer) {
  return shorter <= kMaxSequentialLength || longer <= kMaxShortLength;
}

template <class S>
inline constexpr bool kReadsValues = !requires { requires S::kIgnoresValues; };
template <class S>
inline constexpr bool kTakesFirst = requires { requires S::kTakesFirst; };
template <class S>
inline constexpr bool kHasTerminal = requires(typename S::Value x) { S::is_terminal(x); };

/// One column of an operand, with its types restored.
template <class Row, class Value>
struct Column {
  const Row* rows;
  const Value* values;  ///< Null if the operand is iso-valued.
  Value iso;
  Offset length;

  static LOCKSTEP_HD Column in(const OperandView& operand, Offset start, Offset length) {
    const auto* values = static_cast<const Value*>(operand.values);
    return {static_cast<const Row*>(operand.rows) + start,
            values != nullptr ? values + start : nullptr, from_bits<Value>(operand.iso), length};
  }

  [[nodiscard]] LOCKSTEP_HD Value value(Offset p) const {
    return values != nullptr ? values[p] : iso;
  }
};

/// The two columns of a dot product, ordered by length.
template <class S, class Row>
struct ColumnPair {
  using Value = typename S::Value;

  bool a_is_longer;
  Column<Row, Value> shorter;
  Column<Row, Value> longer;

  LOCKSTEP_HD ColumnPair(const BucketedDots& dots, const DotExtents& extents)
      : a_is_longer(extents.a_is_longer()),
        shorter(Column<Row, Value>::in(a_is_longer ? dots.b : dots.a,
                                       a_is_longer ? extents.b_start : extents.a_start,
                                       extents.shorter())),
        longer(Column<Row, Value>::in(a_is_longer ? dots.a : dots.b,
                                      a_is_longer ? extents.a_start : extents.b_start,
                                      extents.longer())) {}

  [[nodiscard]] LOCKSTEP_HD Value term(Value of_shorter, Value of_longer) const {
    return a_is_longer ? S::multiply(of_longer, of_shorter) : S::multiply(of_shorter, of_longer);
  }

  /// The term of the row that is at offset s of the shorter column and offset l of the longer.
  [[nodiscard]] LOCKSTEP_HD Value term_at(Offset s, Offset l) const {
    return term(shorter.value(s), longer.value(l));
  }
};

/// A running sum over the semiring's monoid, which records whether any term has been added.
template <class S>
struct Accumulator {
  using Value = typename S::Value;

  Value value = S::identity();
  bool found = false;

  LOCKSTEP_HD void add(Value term) {
    value = S::add(value, term);
    found = true;
  }

  /// Whether the sum has reached a terminal value, so that the dot product may stop early.
  [[nodiscard]] LOCKSTEP_HD bool is_final() const {
    if constexpr (kHasTerminal<S>) {
      return S::is_terminal(value);
    } else {
      return kTakesFirst<S> && found;
    }
  }

  /// For a loop that doesn't stop early. No addition changes a terminal value anyway.
  LOCKSTEP_HD void add_unless_final(Value term) {
    if (!kTakesFirst<S> || !found) {
      add(term);
    }
  }

  /// Stores the value, which is zero if there was no term, and the flag if there is an array for
  /// it.
  LOCKSTEP_HD void store_both(void* values, std::uint8_t* absent, Offset entry) const {
    static_cast<Value*>(values)[entry] = found ? value : Value{};
    if (absent != nullptr) {
      absent[entry] = found ? 0 : 1;
    }
  }

  /// Stores the value or the flag. Both must have been cleared.
  LOCKSTEP_HD void store(const BucketedDots& dots, Offset entry) const {
    if (found) {
      static_cast<Value*>(dots.values)[entry] = value;
    } else {
      dots.absent[entry] = 1;
    }
  }
};

/// Intersects the columns on one thread, with a cursor in each.
template <class S, class Row>
LOCKSTEP_HD Accumulator<S> two_pointer_dot(const ColumnPair<S, Row>& columns) {
  Accumulator<S> sum;
  for (Offset s = 0, l = 0; s < columns.shorter.length && l < columns.longer.length;) {
    const Row left = columns.shorter.rows[s];
    const Row right = columns.longer.rows[l];
    if (left == right) {
      sum.add(columns.term_at(s, l));
      if (sum.is_final()) {
        break;
      }
    }
    s += left <= right ? 1 : 0;
    l += right <= left ? 1 : 0;
  }
  return sum;
}

}  // namespace lockstep::sparse::detail
