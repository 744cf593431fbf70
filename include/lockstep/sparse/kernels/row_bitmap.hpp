/// A bitmap index that finds a row's offset in a column, nearly always in one step.
///
/// The bitmap covers the column's range of rows, and is made as coarse as it must be to fit its
/// memory. Each 32-bit cell holds some of the bits, and the offset of the first row among them. A
/// population count then gives a row's offset, or an offset just before it where several rows share
/// a bit. Building takes time in proportion to the column's length, whatever the matrix's
/// dimension. Rows that crowd into one cell cost a galloping search.
#pragma once

#include "lockstep/sparse/kernels/merge_path.hpp"

namespace lockstep::sparse::detail {

LOCKSTEP_HD Offset count_bits(std::uint32_t word) {
#ifdef __CUDA_ARCH__
  return __popc(word);
#else
  return __builtin_popcount(word);
#endif
}

/// A thread block must zero its bitmap, so more cells than this for each row gain nothing.
inline constexpr Offset kCellsPerRow = 4;

LOCKSTEP_HD Offset cells_for(Offset length, Offset capacity) {
  return length < capacity / kCellsPerRow ? kCellsPerRow * length : capacity;
}

template <class Row>
class RowBitmap {
 public:
  /// A row index that is greater than any valid one.
  static constexpr Row kNoRow = ~Row{0};

  /// The offset at which a row would be, and whether the row's bit is set.
  struct Guess {
    Offset offset;
    bool possible;
  };

  /// Sizes the bitmap for a column's rows, which must outlive it. `cells` must have room for
  /// `max_cells`, which is at least 4.
  LOCKSTEP_HD RowBitmap(const Row* rows, Offset length, std::uint32_t* cells, Offset max_cells)
      : rows_(rows), length_(length), first_(rows[0]), cells_(cells) {
    if (length > 1U << 16) {  // The offset then needs more of each cell's bits.
      log_bits_ = length > 1U << 24 ? 0 : 3;
    }
    Row last_bit = rows[length - 1] - first_;
    for (; (last_bit + 1) >> log_bits_ >= max_cells; last_bit /= 2) {
      ++shift_;
    }
    beyond_ = static_cast<Offset>(last_bit + 1);
  }

  /// The number of cells in use. To build the bitmap, zero them all, and then insert every offset.
  [[nodiscard]] LOCKSTEP_HD Offset cells() const { return (beyond_ >> log_bits_) + 1; }

  LOCKSTEP_HD void insert(Offset p) const {
    const Offset bit = bit_of(rows_[p]);
    const bool is_first = p == 0 || bit_of(rows_[p - 1]) >> log_bits_ != bit >> log_bits_;
    const std::uint32_t added = (is_first ? p << bits() : 0) | 1U << (bit & (bits() - 1));
#ifdef __CUDA_ARCH__
    atomicOr(&cells_[bit >> log_bits_], added);
#else
    cells_[bit >> log_bits_] |= added;
#endif
  }

  /// Zeroes the cell that `insert(p)` wrote.
  void clear(Offset p) const { cells_[bit_of(rows_[p]) >> log_bits_] = 0; }

  /// Whether each row has a bit to itself, so that no guess needs confirming.
  [[nodiscard]] LOCKSTEP_HD bool is_exact() const { return shift_ == 0; }

  /// The same bitmap over a copy of the rows. The column must have at most 2^16 entries.
  [[nodiscard]] LOCKSTEP_HD RowBitmap on_copy(const Row* rows) const {
    RowBitmap bitmap = *this;
    bitmap.rows_ = rows;
    bitmap.log_bits_ = kDefaultLogBits;
    return bitmap;
  }

  [[nodiscard]] LOCKSTEP_HD Guess guess(Row row) const {
    const Offset bit = bit_of(row);
    const std::uint32_t cell = cells_[bit >> log_bits_];
    const std::uint32_t up_to_bit = cell << ((~bit | (32 - bits())) & 31);
    return {(cell >> bits()) + count_bits(up_to_bit) - 1, static_cast<std::int32_t>(up_to_bit) < 0};
  }

  /// Whether the column has the row. If it does, the guess is corrected to the row's offset.
  LOCKSTEP_HD bool confirm(Row row, Guess& guess) const {
    Row found = guess.possible ? rows_[guess.offset] : kNoRow;
    if (found < row) {
      guess.offset = gallop(guess.offset, row);
      found = rows_[guess.offset];
    }
    return guess.possible && found == row;
  }

 private:
  static constexpr int kDefaultLogBits = 4;

  /// The number of the bitmap's bits in one cell.
  [[nodiscard]] LOCKSTEP_HD Offset bits() const { return 1U << log_bits_; }

  /// A row's bit. Rows outside the column's range map to the last bit, or to one that is never set.
  [[nodiscard]] LOCKSTEP_HD Offset bit_of(Row row) const {
    const Row bit = (row - first_) >> shift_;
    return bit < beyond_ ? static_cast<Offset>(bit) : beyond_;
  }

  /// Galloping search for the first offset after `below` whose row is at least `row`. Returns the
  /// last offset if there is none.
  [[nodiscard]] LOCKSTEP_HD Offset gallop(Offset below, Row row) const {
    const Offset last = length_ - 1;
    Offset above = min_offset(below + 1, last);
    if (rows_[above] >= row) {
      return above;
    }
    for (Offset stride = 1; above < last && rows_[above] < row; stride *= 2) {
      below = above;
      above += min_offset(stride, last - above);
    }
    while (above - below > 1) {
      const Offset middle = (below + above) / 2;
      if (rows_[middle] < row) {
        below = middle;
      } else {
        above = middle;
      }
    }
    return above;
  }

  const Row* rows_;
  Offset length_;
  Row first_;
  std::uint32_t* cells_;
  int log_bits_ = kDefaultLogBits;
  int shift_ = 0;
  Offset beyond_;
};

/// Looks up each row of the shorter column on one thread.
template <class S, class Row>
LOCKSTEP_HD Accumulator<S> look_up_sequentially(const ColumnPair<S, Row>& columns,
                                                const RowBitmap<Row>& bitmap) {
  Accumulator<S> sum;
  for (Offset s = 0; s < columns.shorter.length && !sum.is_final(); ++s) {
    const Row row = columns.shorter.rows[s];
    if (auto guess = bitmap.guess(row); bitmap.confirm(row, guess)) {
      sum.add(columns.term_at(s, guess.offset));
    }
  }
  return sum;
}

}  // namespace lockstep::sparse::detail
