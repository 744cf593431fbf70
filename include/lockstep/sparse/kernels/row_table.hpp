/// Finds a row's place in a column, nearly always in one step.
///
/// It is a bitmap of the column's range of rows, made as coarse as it must be to fit. A cell holds
/// some of its bits and the place of their first row, so counting bits gives a row's place, or one
/// just before it where rows share a bit. The time to build it goes with the column's
/// length, whatever the matrix's dimension. Rows that crowd into one cell cost a binary search.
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

/// Where a block must zero its table, more cells than this for each row gain nothing.
inline constexpr Offset kCellsForRow = 4;

LOCKSTEP_HD Offset cells_for(Offset length, Offset room) {
  return length < room / kCellsForRow ? kCellsForRow * length : room;
}

template <class Index>
class RowTable {
 public:
  /// Above every row.
  static constexpr Index kNoRow = ~Index{0};

  /// Where a row would be, if it is there at all.
  struct Guess {
    Offset place;
    bool possible;
  };

  /// For a column's rows, which must outlive it, in memory for `most_cells`: at least 4.
  LOCKSTEP_HD RowTable(const Index* rows, Offset length, std::uint32_t* cells, Offset most_cells)
      : rows_(rows), length_(length), first_(rows[0]), cells_(cells) {
    if (length > 1U << 16) {  // A place needs more of the cell.
      log_bits_ = length > 1U << 24 ? 0 : 3;
    }
    Index last_bit = rows[length - 1] - first_;
    for (; (last_bit + 1) >> log_bits_ >= most_cells; last_bit /= 2) {
      ++shift_;
    }
    beyond_ = static_cast<Offset>(last_bit + 1);
  }

  /// To build it, zero this many cells. Then, after all that, enter every place.
  [[nodiscard]] LOCKSTEP_HD Offset cells() const { return (beyond_ >> log_bits_) + 1; }

  LOCKSTEP_HD void enter(Offset p) const {
    const Offset bit = bit_of(rows_[p]);
    const bool is_first = p == 0 || bit_of(rows_[p - 1]) >> log_bits_ != bit >> log_bits_;
    const std::uint32_t added = (is_first ? p << bits() : 0) | 1U << (bit & (bits() - 1));
#ifdef __CUDA_ARCH__
    atomicOr(&cells_[bit >> log_bits_], added);
#else
    cells_[bit >> log_bits_] |= added;
#endif
  }

  /// Zeroes the cell that `enter(p)` wrote.
  void clear(Offset p) const { cells_[bit_of(rows_[p]) >> log_bits_] = 0; }

  /// Whether each row has a bit to itself, so that no guess needs confirming.
  [[nodiscard]] bool is_exact() const { return shift_ == 0; }

  /// The same table, for a copy of the rows that is short enough for the usual cells.
  [[nodiscard]] LOCKSTEP_HD RowTable on_copy(const Index* rows) const {
    RowTable table = *this;
    table.rows_ = rows;
    table.log_bits_ = kUsualLogBits;
    return table;
  }

  [[nodiscard]] LOCKSTEP_HD Guess guess(Index row) const {
    const Offset bit = bit_of(row);
    const std::uint32_t cell = cells_[bit >> log_bits_];
    const std::uint32_t up_to_bit = cell << ((~bit | (32 - bits())) & 31);
    return {(cell >> bits()) + count_bits(up_to_bit) - 1, static_cast<std::int32_t>(up_to_bit) < 0};
  }

  /// Whether the row is there. If so, the guess is then its place.
  LOCKSTEP_HD bool confirm(Index row, Guess& guess) const {
    Index found = guess.possible ? rows_[guess.place] : kNoRow;
    if (found < row) {
      guess.place = gallop(guess.place, row);
      found = rows_[guess.place];
    }
    return guess.possible && found == row;
  }

 private:
  static constexpr int kUsualLogBits = 4;

  /// Of the bitmap, in a cell.
  [[nodiscard]] LOCKSTEP_HD Offset bits() const { return 1U << log_bits_; }

  /// Rows outside the range get a bit that is never set, or the last one.
  [[nodiscard]] LOCKSTEP_HD Offset bit_of(Index row) const {
    const Index bit = (row - first_) >> shift_;
    return bit < beyond_ ? static_cast<Offset>(bit) : beyond_;
  }

  /// The first place after `below` that has at least `row`, or else the last.
  [[nodiscard]] LOCKSTEP_HD Offset gallop(Offset below, Index row) const {
    const Offset last = length_ - 1;
    Offset above = least(below + 1, last);
    if (rows_[above] >= row) {
      return above;
    }
    for (Offset stride = 1; above < last && rows_[above] < row; stride *= 2) {
      below = above;
      above += least(stride, last - above);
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

  const Index* rows_;
  Offset length_;
  Index first_;
  std::uint32_t* cells_;
  int log_bits_ = kUsualLogBits;
  int shift_ = 0;
  Offset beyond_;
};

/// One thread looks up a few rows.
template <class S, class Index>
LOCKSTEP_HD Sum<S> look_up_few(const Sides<S, Index>& sides, const RowTable<Index>& table) {
  Sum<S> sum;
  for (Offset s = 0; s < sides.shorter.length && !sum.is_final(); ++s) {
    const Index row = sides.shorter.rows[s];
    if (auto guess = table.guess(row); table.confirm(row, guess)) {
      sum.add(sides.term_at(s, guess.place));
    }
  }
  return sum;
}

}  // namespace lockstep::sparse::detail
