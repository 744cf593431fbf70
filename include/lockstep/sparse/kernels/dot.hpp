/// One dot product of two sparse columns: its terms, and the order in which they are added.
///
/// The order depends on the two lengths alone. If `in_sequence` holds, terms are added by ascending
/// row. Otherwise the term at place p of the shorter column goes to lane p mod 32, and lane l then
/// takes in lane l + 16, l + 8, ..., l + 1. Every kernel of both back ends keeps to that.
#pragma once

#include "lockstep/sparse/kernels/batch.hpp"
#include "lockstep/sparse/semiring.hpp"

namespace lockstep::sparse::detail {

inline constexpr Offset kLanes = 32;

/// A column this short would leave most of a warp idle.
inline constexpr Offset kFew = 8;
static_assert(kSimilar * kFew <= kShort, "a merge is never in sequence");

LOCKSTEP_HD bool in_sequence(Offset shorter, Offset longer) {
  return shorter <= kFew || longer <= kShort;
}

template <class S>
inline constexpr bool kReadsValues = !requires { requires S::kIgnoresValues; };
template <class S>
inline constexpr bool kTakesFirst = requires { requires S::kTakesFirst; };
template <class S>
inline constexpr bool kHasTerminal = requires(typename S::Value x) { S::is_terminal(x); };

template <class Index, class Value>
struct Column {
  const Index* rows;
  const Value* values;  ///< Null if there is only `iso`.
  Value iso;
  Offset length;

  static LOCKSTEP_HD Column in(const Operand& operand, Offset start, Offset length) {
    const auto* values = static_cast<const Value*>(operand.values);
    return {static_cast<const Index*>(operand.rows) + start,
            values != nullptr ? values + start : nullptr, from_bits<Value>(operand.iso), length};
  }

  [[nodiscard]] LOCKSTEP_HD Value value(Offset p) const {
    return values != nullptr ? values[p] : iso;
  }
};

/// A job's columns by their lengths.
template <class S, class Index>
struct Sides {
  using Value = typename S::Value;

  bool a_is_longer;
  Column<Index, Value> shorter;
  Column<Index, Value> longer;

  LOCKSTEP_HD Sides(const Batch& batch, const Job& job)
      : a_is_longer(job.a_is_longer()),
        shorter(Column<Index, Value>::in(a_is_longer ? batch.b : batch.a,
                                         a_is_longer ? job.b_start : job.a_start, job.shorter())),
        longer(Column<Index, Value>::in(a_is_longer ? batch.a : batch.b,
                                        a_is_longer ? job.a_start : job.b_start, job.longer())) {}

  [[nodiscard]] LOCKSTEP_HD Value term(Value of_shorter, Value of_longer) const {
    return a_is_longer ? S::multiply(of_longer, of_shorter) : S::multiply(of_shorter, of_longer);
  }

  /// Of the row at place s of the shorter column, and place l of the longer.
  [[nodiscard]] LOCKSTEP_HD Value term_at(Offset s, Offset l) const {
    return term(shorter.value(s), longer.value(l));
  }
};

/// A sum that knows whether it has a term.
template <class S>
struct Sum {
  using Value = typename S::Value;

  Value value = S::identity();
  bool found = false;

  LOCKSTEP_HD void add(Value term) {
    value = S::add(value, term);
    found = true;
  }

  /// Whether no further term can change it.
  [[nodiscard]] LOCKSTEP_HD bool is_final() const {
    if constexpr (kHasTerminal<S>) {
      return S::is_terminal(value);
    } else {
      return kTakesFirst<S> && found;
    }
  }

  LOCKSTEP_HD void store(const Batch& batch, Offset entry) const {
    if (found) {
      static_cast<Value*>(batch.values)[entry] = value;
    } else {
      batch.absent[entry] = 1;
    }
  }
};

/// One thread steps through both columns.
template <class S, class Index>
LOCKSTEP_HD Sum<S> step_through(const Sides<S, Index>& sides) {
  Sum<S> sum;
  for (Offset s = 0, l = 0; s < sides.shorter.length && l < sides.longer.length;) {
    const Index left = sides.shorter.rows[s];
    const Index right = sides.longer.rows[l];
    if (left == right) {
      sum.add(sides.term_at(s, l));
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
