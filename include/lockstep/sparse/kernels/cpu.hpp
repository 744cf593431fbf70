/// The masked SpGEMM's kernels on host threads. One thread does the work of all the lanes of a
/// warp, in the warp's order, so that both back ends round alike.
#pragma once

#include <algorithm>
#include <bit>
#include <span>
#include <vector>

#include "lockstep/exec/openmp.hpp"
#include "lockstep/sparse/kernels/row_bitmap.hpp"

namespace lockstep::sparse::detail {

/// The partial sums that a warp's lanes would hold.
template <class S>
class LaneSums {
 public:
  using Value = typename S::Value;

  LaneSums() { values_.fill(S::identity()); }

  /// Adds the term at offset s of the shorter column. Returns true if the sum is then terminal.
  bool add(Offset s, Value term) {
    last_.value = values_[s % kLanes];
    last_.add(term);
    values_[s % kLanes] = last_.value;
    return last_.is_final();
  }

  Accumulator<S> total() {
    if (!last_.found || last_.is_final()) {
      return last_;
    }
    LOCKSTEP_UNROLL
    for (Offset offset = kLanes / 2; offset > 0; offset /= 2) {
      for (Offset lane = 0; lane < offset; ++lane) {
        values_[lane] = S::add(values_[lane], values_[lane + offset]);
      }
    }
    return {values_[0], true};
  }

 private:
  std::array<Value, kLanes> values_;
  Accumulator<S> last_;
};

/// Intersects the columns by merge path, a tile at a time.
template <class S, class Row>
Accumulator<S> merge_on_host(const ColumnPair<S, Row>& columns) {
  LaneSums<S> sums;
  std::array<Offset, kTileSteps> matches{};
  for (Offset s = 0, l = 0; s < columns.shorter.length && l < columns.longer.length;) {
    const MergeTile<Row> tile{columns.shorter.rows + s, columns.longer.rows + l,
                              min_offset(kTileSteps, columns.shorter.length - s),
                              min_offset(kTileSteps, columns.longer.length - l)};
    Offset taken = 0;
    LOCKSTEP_NO_UNROLL
    for (Offset lane = 0; lane < kLanes; ++lane) {
      taken = tile.merge_lane(lane, matches.data());
    }
    for (Offset p = 0; p < taken; ++p) {
      if (matches[p] != kNotFound && sums.add(s + p, columns.term_at(s + p, l + matches[p]))) {
        return sums.total();
      }
    }
    s += taken;
    l += tile.steps() - taken;
  }
  return sums.total();
}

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
  LaneSums<S> sums;
  for (Offset begin = 0; begin < length; begin += kRowsPerWord) {
    const std::uint64_t count = min_offset(kRowsPerWord, length - begin);
    std::uint64_t passed = 0;
    for (std::uint64_t s = 0; s < count; ++s) {
      passed |= static_cast<std::uint64_t>(bitmap.guess(rows[begin + s]).possible) << s;
    }
    for (; passed != 0; passed &= passed - 1) {
      const Offset s = begin + std::countr_zero(passed);
      auto guess = bitmap.guess(rows[s]);
      if ((bitmap.is_exact() || bitmap.confirm(rows[s], guess)) &&
          sums.add(s, columns.term_at(s, guess.offset))) {
        return sums.total();
      }
    }
  }
  return sums.total();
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
    (is_summed_sequentially(columns.shorter.length, longer.length)
         ? look_up_sequentially(columns, bitmap)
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
  exec::in_grains(
      device, {dots.bucket_starts[kLookup] - first, kEntriesAtOnce},
      [&](int /*thread*/, Offset begin, Offset end) {
        for (Offset n = first + begin; n < first + end; ++n) {
          const ColumnPair<S, Row> columns(dots, dots.extents[dots.order[n]]);
          (n < dots.bucket_starts[kMerge] ? two_pointer_dot(columns) : merge_on_host(columns))
              .store(dots, dots.order[n]);
        }
      });
}

template <Semiring S>
void run_on_cpu(exec::Device& device, const BucketedDots& dots) {
  const exec::OpenMp launcher{&device};
  dots.index_bytes == 4 ? run_buckets<S, std::uint32_t>(launcher, dots)
                        : run_buckets<S, std::uint64_t>(launcher, dots);
}

/// Instantiates the CPU's kernels for a semiring.
template <Semiring S>
SemiringKernels kernels_of(exec::OpenMp /*launcher*/) {
  return {type_of<typename S::Value>(), kReadsValues<S>, run_on_cpu<S>};
}

}  // namespace lockstep::sparse::detail
