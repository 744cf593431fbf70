/// The kernels that depend on the semiring, on host threads.
#pragma once

#include <algorithm>
#include <bit>
#include <span>
#include <vector>

#include "lockstep/exec/openmp.hpp"
#include "lockstep/sparse/kernels/semiring_kernels.hpp"

namespace lockstep::sparse::detail {

/// Tests 64 rows at a time against the bitmap in vector lanes, and then finds the offsets of the
/// rows that pass.
template <class S, class Row>
Accumulator<S> look_up_on_host(const ColumnPair<S, Row>& columns, const RowBitmap<Row>& bitmap) {
  const Row* rows = columns.shorter.rows;
  const Offset length = columns.shorter.length;
  if constexpr (std::is_same_v<S, PlusPair<std::int32_t>>) {
    if (bitmap.is_exact()) {
      std::int32_t count = 0;
      for (std::size_t s = 0; s < length; ++s) {
        count += bitmap.guess(rows[s]).possible ? 1 : 0;
      }
      return {count, count > 0};
    }
  }
  constexpr Offset kRowsPerWord = 64;
  Accumulator<S> sum;
  for (Offset begin = 0; begin < length; begin += kRowsPerWord) {
    const std::uint64_t count = min_offset(kRowsPerWord, length - begin);
    std::uint64_t passed = 0;
    for (std::uint64_t s = 0; s < count; ++s) {
      passed |= static_cast<std::uint64_t>(bitmap.guess(rows[begin + s]).possible) << s;
    }
    for (; passed != 0; passed &= passed - 1) {
      const Offset s = begin + std::countr_zero(passed);
      auto guess = bitmap.guess(rows[s]);
      if (bitmap.is_exact() || bitmap.confirm(rows[s], guess)) {
        sum.add(columns.term_at(s, guess.offset));
        if (sum.is_final()) {
          return sum;
        }
      }
    }
  }
  return sum;
}

/// Computes one group of lookups. The bitmap's memory must hold zeros, and is left so.
template <class S, class Row>
void look_up_group_on_host(const BucketedDots& dots, Offset group,
                           std::span<std::uint32_t> memory) {
  const Offset begin = dots.groups[group];
  const auto longer = ColumnPair<S, Row>(dots, dots.extents[dots.order[begin]]).longer;
  const RowBitmap<Row> bitmap(longer.rows, longer.length, memory.data(),
                              static_cast<Offset>(memory.size()));
  for (Offset p = 0; p < longer.length; ++p) {
    bitmap.insert(p);
  }
  for (Offset n = begin; n < dots.groups[group + 1]; ++n) {
    const ColumnPair<S, Row> columns(dots, dots.extents[dots.order[n]]);
    (suits_one_thread(columns.shorter.length, longer.length) ? look_up_sequentially(columns, bitmap)
                                                             : look_up_on_host(columns, bitmap))
        .store(dots, dots.order[n]);
  }
  for (Offset p = 0; p < longer.length; ++p) {
    bitmap.clear(p);
  }
}

template <class S, class Row>
void run_buckets(exec::OpenMp launcher, const BucketedDots& dots) {
  const exec::Device& device = *launcher.device;
  constexpr Offset kEntriesAtOnce = 256;
  constexpr Offset kCells = (1 << 18) + 1;  // Enough for 2^22 rows, and fits most L2 caches.
  std::vector<std::vector<std::uint32_t>> bitmaps(device.threads());
  exec::in_grains(
      device, {dots.tier_starts[kTiers], 1}, [&](int thread, Offset group, Offset /*end*/) {
        bitmaps[thread].resize(kCells);
        exec::run_native([&] { look_up_group_on_host<S, Row>(dots, group, bitmaps[thread]); });
      });
  const Offset first = dots.bucket_starts[kBothShort];
  exec::in_grains(device, {dots.bucket_starts[kLookup] - first, kEntriesAtOnce},
                  [&](int /*thread*/, Offset begin, Offset end) {
                    for (Offset n = first + begin; n < first + end; ++n) {
                      const ColumnPair<S, Row> columns(dots, dots.extents[dots.order[n]]);
                      two_pointer_dot(columns).store(dots, dots.order[n]);
                    }
                  });
}

template <Semiring S>
void run_on_cpu(exec::Device& device, const BucketedDots& dots) {
  const exec::OpenMp launcher{&device};
  dots.index_bytes == 4 ? run_buckets<S, std::uint32_t>(launcher, dots)
                        : run_buckets<S, std::uint64_t>(launcher, dots);
}

/// Sums several dot products at a time, since each addition must wait for the one before it.
template <class S>
void full_dots_on_cpu(exec::Device& device, const FullDots& dots) {
  using Dense = Column<Offset, typename S::Value>;
  constexpr Offset kAtOnce = 4;
  const auto column = [&](const FullOperand& operand, std::uint64_t entry) {
    return Dense::in(
        operand.view,
        operand.columns[std::min<std::uint64_t>(entry, dots.count - 1)] * operand.stride, 0);
  };
  exec::OpenMp{&device}.for_each_uneven((dots.count - 1) / kAtOnce + 1, [&](std::uint64_t group) {
    std::array<Dense, kAtOnce> a{};
    std::array<Dense, kAtOnce> b{};
    for (Offset i = 0; i < kAtOnce; ++i) {
      a[i] = column(dots.a, group * kAtOnce + i);
      b[i] = column(dots.b, group * kAtOnce + i);
    }
    std::array<Accumulator<S>, kAtOnce> sums;
    for (Offset row = 0; row < dots.length; ++row) {
      LOCKSTEP_UNROLL
      for (Offset i = 0; i < kAtOnce; ++i) {
        sums[i].add_unless_final(S::multiply(a[i].value(row), b[i].value(row)));
      }
    }
    for (Offset i = 0; i < kAtOnce && group * kAtOnce + i < dots.count; ++i) {
      sums[i].store_both(dots.values, nullptr, static_cast<Offset>(group * kAtOnce + i));
    }
  });
}

template <class S>
void bitmap_dots_on_cpu(exec::Device& device, const BitmapDots& dots) {
  exec::OpenMp{&device}.for_each_uneven(dots.count, [&](std::uint64_t entry) {
    BitmapColumn<S>(dots, dots.bitmap_slots[entry])
        .dot(dots.walked_column<typename S::Value>(dots.walked_slots[entry]))
        .store_both(dots.values, dots.absent, static_cast<Offset>(entry));
  });
}

/// Computes one column of C. `offsets` has `kNotFound` for every row, and is left so.
template <class S>
void multiply_column(const NumericPass& pass, const ColumnTile& tile, std::span<Offset> offsets) {
  using Value = typename S::Value;
  const auto a = Column<Offset, Value>::in(pass.a, 0, 0);
  const auto b = Column<Offset, Value>::in(pass.b, 0, 0);
  auto* values = static_cast<Value*>(pass.values);
  std::uint8_t* absent = pass.absent;
  for (Offset p = tile.c.begin; p < tile.c.end; ++p) {
    offsets[pass.c_rows[p]] = p;
    values[p] = S::identity();
    if (absent != nullptr) {
      absent[p] = 1;
    }
  }
  for (Offset n = 0; n < tile.b.end - tile.b.begin; ++n) {
    const Offset b_entry = nth_entry<S>(tile.b, n);
    const Value factor = b.value(b_entry);
    const Segment column = pass.patterns.a_column(b_entry);
    for (Offset a_entry = column.begin; a_entry < column.end; ++a_entry) {
      if (const Offset p = offsets[a.rows[a_entry]]; p != kNotFound) {
        values[p] = S::add(values[p], S::multiply(a.value(a_entry), factor));
        if (absent != nullptr) {
          absent[p] = 0;
        }
      }
    }
  }
  for (Offset p = tile.c.begin; p < tile.c.end; ++p) {
    offsets[pass.c_rows[p]] = kNotFound;
  }
}

/// A tile is a whole column here, and each thread has a table of the offsets of its rows.
template <class S>
void numeric_pass_on_cpu(exec::Device& device, const NumericPass& pass) {
  constexpr Offset kColumnsAtOnce = 16;
  std::vector<std::vector<Offset>> tables(device.threads());
  exec::in_grains(device, {pass.tile_count, kColumnsAtOnce},
                  [&](int thread, Offset begin, Offset end) {
                    tables[thread].resize(pass.patterns.row_count, kNotFound);
                    for (Offset tile = begin; tile < end; ++tile) {
                      multiply_column<S>(pass, pass.tiles[tile], tables[thread]);
                    }
                  });
}

/// Instantiates the CPU's kernels for a semiring.
template <Semiring S>
SemiringKernels kernels_of(exec::OpenMp /*launcher*/) {
  return {type_of<typename S::Value>(),
          kReadsValues<S>,
          run_on_cpu<S>,
          full_dots_on_cpu<S>,
          bitmap_dots_on_cpu<S>,
          numeric_pass_on_cpu<S>,
          multiply_sliced<S, exec::OpenMp>};
}

}  // namespace lockstep::sparse::detail
