/// Dot products with dense operands, whose rows need no search. A column of a *full* operand has an
/// entry in every row. A *bitmap* operand has a bit for every row of every column.
#pragma once

#include "lockstep/sparse/kernels/row_bitmap.hpp"

namespace lockstep::sparse::detail {

/// A full operand of a list of dot products.
struct FullOperand {
  OperandView view;
  /// The values of dot product e begin at the offset `columns[e]` times `stride`.
  const Offset* columns;
  Offset stride;
};

/// Dot products of two full operands: a sampled dense-dense product (SDDMM).
struct FullDots {
  FullOperand a;
  FullOperand b;
  Offset length;  ///< The rows of each operand.
  Offset count;
  void* values;
};

/// 32 rows of one column of a bitmap operand.
struct alignas(8) BitmapWord {
  static constexpr Offset kRows = 32;

  std::uint32_t bits;
  Offset first;  ///< The offset of the value of the lowest bit that is set.
};

/// Dot products that walk along one operand's columns, and look each row up in the other's bitmap.
struct BitmapDots {
  OperandView walked;  ///< Its row indices have 32 bits.
  const Offset* walked_starts;
  const Offset* walked_slots;  ///< One for each dot product.

  OperandView bitmap;
  const BitmapWord* words;
  Offset words_per_column;
  const Offset* bitmap_slots;  ///< One for each dot product.
  bool a_is_bitmap;

  Offset count;
  std::uint8_t* absent;
  void* values;

  template <class Value>
  [[nodiscard]] LOCKSTEP_HD Column<Offset, Value> walked_column(Offset slot) const {
    return Column<Offset, Value>::in(walked, walked_starts[slot],
                                     walked_starts[slot + 1] - walked_starts[slot]);
  }
};

/// One column of a bitmap operand.
template <class S>
struct BitmapColumn {
  using Value = typename S::Value;

  const BitmapWord* words;
  Column<Offset, Value> entries;  ///< Those of all the columns.
  bool is_a;

  LOCKSTEP_HD BitmapColumn(const BitmapDots& dots, Offset slot)
      : words(dots.words + std::size_t{slot} * dots.words_per_column),
        entries(Column<Offset, Value>::in(dots.bitmap, 0, 0)),
        is_a(dots.a_is_bitmap) {}

  /// Whether the column has the row. If so, `term` is its product with the other operand's value.
  LOCKSTEP_HD bool find_term(Offset row, Value other, Value& term) const {
    const BitmapWord word = row != kNotFound ? words[row / BitmapWord::kRows] : BitmapWord{};
    const std::uint32_t bit = 1U << row % BitmapWord::kRows;
    if ((word.bits & bit) == 0) {
      return false;
    }
    const Value own = entries.value(word.first + count_bits(word.bits & (bit - 1)));
    term = is_a ? S::multiply(own, other) : S::multiply(other, own);
    return true;
  }

  /// The dot product with a sparse column, on one thread.
  [[nodiscard]] LOCKSTEP_HD Accumulator<S> dot(const Column<Offset, Value>& walked) const {
    Accumulator<S> sum;
    for (Offset p = 0; p < walked.length && !sum.is_final(); ++p) {
      if (Value term{}; find_term(walked.rows[p], walked.value(p), term)) {
        sum.add(term);
      }
    }
    return sum;
  }
};

}  // namespace lockstep::sparse::detail
