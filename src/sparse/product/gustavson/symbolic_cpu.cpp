/// The symbolic pass on host threads, each of which has a bit for every row.
#include <algorithm>
#include <bit>
#include <vector>

#include "sparse/product/gustavson/symbolic.hpp"

namespace lockstep::sparse {
namespace {

/// The rows of one column of C at a time.
class RowSet {
 public:
  /// Returns a column's different rows, in ascending order if `sorts` is true.
  const std::vector<Offset>& of_column(const SymbolicPass& pass, Offset column, bool sorts) {
    words_.resize(pass.patterns.row_count / kBits + 1);
    rows_.clear();
    const detail::Segment b = pass.b_column(column);
    for (Offset entry = b.begin; entry < b.end; ++entry) {
      add(pass.patterns.a_rows, pass.patterns.a_column(entry));
    }
    // Sorting a row costs about as much as reading this many words of the bitmap.
    constexpr std::size_t kWordsPerRow = 16;
    if (sorts && words_.size() < kWordsPerRow * rows_.size()) {
      read_in_order();
    } else if (sorts) {
      std::ranges::sort(rows_);
    }
    for (const Offset row : rows_) {
      words_[row / kBits] = 0;
    }
    return rows_;
  }

 private:
  static constexpr Offset kBits = 64;

  /// Whether a row is new can't be predicted, so the loop has no branch on it.
  void add(const Offset* rows, detail::Segment column) {
    std::size_t size = rows_.size();
    rows_.resize(size + column.end - column.begin);
    for (Offset p = column.begin; p < column.end; ++p) {
      const Offset row = rows[p];
      Word& word = words_[row / kBits];
      rows_[size] = row;
      size += ~word >> row % kBits & 1;
      word |= Word{1} << row % kBits;
    }
    rows_.resize(size);
  }

  void read_in_order() {
    Offset* next = rows_.data();
    for (std::size_t w = 0; w < words_.size(); ++w) {
      for (Word rest = words_[w]; rest != 0; rest &= rest - 1) {
        *next++ = static_cast<Offset>(w * kBits) + std::countr_zero(rest);
      }
    }
  }

  alignas(64) std::vector<Word> words_;  ///< No two threads' sets share a cache line.
  std::vector<Offset> rows_;
};

template <class Take>
void for_each_column(const exec::Device& device, const SymbolicPass& pass, bool sorts,
                     const Take& take) {
  constexpr Offset kColumnsAtOnce = 16;
  std::vector<RowSet> sets(device.threads());
  exec::in_grains(device, {pass.columns, kColumnsAtOnce},
                  [&](int thread, Offset begin, Offset end) {
                    for (Offset column = begin; column < end; ++column) {
                      take(column, sets[thread].of_column(pass, column, sorts));
                    }
                  });
}

}  // namespace

RowCounts count_rows(exec::OpenMp launcher, const SymbolicPass& pass) {
  const Array counts(*launcher.device, pass.columns, kOffsetBytes);
  for_each_column(*launcher.device, pass, false,
                  [&](Offset column, const std::vector<Offset>& rows) {
                    counts.data()[column] = static_cast<Offset>(rows.size());
                  });
  return {counts};
}

void list_rows(exec::OpenMp launcher, const SymbolicPass& pass, const RowCounts& /*counted*/,
               RowLists lists) {
  for_each_column(*launcher.device, pass, true,
                  [&](Offset column, const std::vector<Offset>& rows) {
                    std::ranges::copy(rows, lists.rows + lists.starts[column]);
                  });
}

}  // namespace lockstep::sparse
