/// The product's kernels on host threads. A thread plays all the lanes of a warp.
#pragma once

#include <algorithm>
#include <bit>
#include <span>
#include <vector>

#include "lockstep/exec/openmp.hpp"
#include "lockstep/sparse/kernels/row_table.hpp"

namespace lockstep::sparse::detail {

template <class S>
class LaneSums {
 public:
  using Value = typename S::Value;

  LaneSums() { values_.fill(S::identity()); }

  /// Adds the term at place s of the shorter column. True if that ends the dot product.
  bool add(Offset s, Value term) {
    last_.value = values_[s % kLanes];
    last_.add(term);
    values_[s % kLanes] = last_.value;
    return last_.is_final();
  }

  Sum<S> total() {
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
  Sum<S> last_;
};

template <class S, class Index>
Sum<S> merge_on_host(const Sides<S, Index>& sides) {
  LaneSums<S> sums;
  std::array<Offset, kTile> partners{};
  for (Offset s = 0, l = 0; s < sides.shorter.length && l < sides.longer.length;) {
    const MergeTile<Index> tile{sides.shorter.rows + s, sides.longer.rows + l,
                                least(kTile, sides.shorter.length - s),
                                least(kTile, sides.longer.length - l)};
    Offset taken = 0;
    LOCKSTEP_NO_UNROLL
    for (Offset lane = 0; lane < kLanes; ++lane) {
      taken = tile.walk(lane, partners.data());
    }
    for (Offset p = 0; p < taken; ++p) {
      if (partners[p] != kNowhere && sums.add(s + p, sides.term_at(s + p, l + partners[p]))) {
        return sums.total();
      }
    }
    s += taken;
    l += tile.steps() - taken;
  }
  return sums.total();
}

/// The bitmap sifts a stretch of rows in vector lanes, and only those that pass are looked for.
template <class S, class Index>
Sum<S> look_up_on_host(const Sides<S, Index>& sides, const RowTable<Index>& table) {
  const Index* rows = sides.shorter.rows;
  const Offset length = sides.shorter.length;
  if constexpr (std::is_same_v<S, PlusPair<std::int32_t>>) {
    if (table.is_exact()) {
      std::int32_t count = 0;
      for (std::size_t s = 0; s < length; ++s) {
        count += table.guess(rows[s]).possible ? 1 : 0;
      }
      return {count, count > 0};
    }
  }
  constexpr Offset kStretch = 64;
  LaneSums<S> sums;
  for (Offset begin = 0; begin < length; begin += kStretch) {
    const std::uint64_t count = least(kStretch, length - begin);
    std::uint64_t passed = 0;
    for (std::uint64_t s = 0; s < count; ++s) {
      passed |= static_cast<std::uint64_t>(table.guess(rows[begin + s]).possible) << s;
    }
    for (; passed != 0; passed &= passed - 1) {
      const Offset s = begin + std::countr_zero(passed);
      auto guess = table.guess(rows[s]);
      if ((table.is_exact() || table.confirm(rows[s], guess)) &&
          sums.add(s, sides.term_at(s, guess.place))) {
        return sums.total();
      }
    }
  }
  return sums.total();
}

/// The table's memory comes as zeros, and is left so.
template <class S, class Index>
void run_task_on_host(const Batch& batch, Offset task, std::span<std::uint32_t> memory) {
  const Offset begin = batch.tasks[task];
  const auto longer = Sides<S, Index>(batch, batch.jobs[batch.order[begin]]).longer;
  const RowTable<Index> table(longer.rows, longer.length, memory.data(),
                              static_cast<Offset>(memory.size()));
  for (Offset p = 0; p < longer.length; ++p) {
    table.enter(p);
  }
  for (Offset n = begin; n < batch.tasks[task + 1]; ++n) {
    const Sides<S, Index> sides(batch, batch.jobs[batch.order[n]]);
    (in_sequence(sides.shorter.length, longer.length) ? look_up_few(sides, table)
                                                      : look_up_on_host(sides, table))
        .store(batch, batch.order[n]);
  }
  for (Offset p = 0; p < longer.length; ++p) {
    table.clear(p);
  }
}

template <class S, class Index>
void run_buckets_on_host(const exec::Device& device, const Batch& batch) {
  constexpr Offset kEntriesAtOnce = 256;
  constexpr Offset kCells = (1 << 18) + 1;  // Exact for 2^22 rows, and within most L2 caches.
  std::vector<std::vector<std::uint32_t>> tables(device.threads());
  exec::in_grains(device, {batch.tiers[kTiers], 1}, [&](int thread, Offset task, Offset /*end*/) {
    tables[thread].resize(kCells);
    exec::run_native([&] { run_task_on_host<S, Index>(batch, task, tables[thread]); });
  });
  const Offset first = batch.buckets[kBothShort];
  exec::in_grains(device, {batch.buckets[kLookUp] - first, kEntriesAtOnce},
                  [&](int /*thread*/, Offset begin, Offset end) {
                    for (Offset n = first + begin; n < first + end; ++n) {
                      const Sides<S, Index> sides(batch, batch.jobs[batch.order[n]]);
                      (n < batch.buckets[kMerge] ? step_through(sides) : merge_on_host(sides))
                          .store(batch, batch.order[n]);
                    }
                  });
}

template <Semiring S>
Kernels cpu_kernels() {
  return {.type = type_of<typename S::Value>(),
          .reads_values = kReadsValues<S>,
          .cpu = [](exec::Device& device, const Batch& batch) {
            (batch.index_bytes == 4 ? run_buckets_on_host<S, std::uint32_t>
                                    : run_buckets_on_host<S, std::uint64_t>)(device, batch);
          }};
}

}  // namespace lockstep::sparse::detail
