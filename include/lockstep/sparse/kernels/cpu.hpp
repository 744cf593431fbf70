/// The product's kernels on host threads. A thread plays all the lanes of a warp.
#pragma once

#include <algorithm>
#include <atomic>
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
  bool add(Place s, Value term) {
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
    for (Place offset = kLanes / 2; offset > 0; offset /= 2) {
      for (Place lane = 0; lane < offset; ++lane) {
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
  std::array<Place, kTile> partners{};
  for (Place s = 0, l = 0; s < sides.shorter.length && l < sides.longer.length;) {
    const MergeTile<Index> tile{sides.shorter.rows + s, sides.longer.rows + l,
                                least(kTile, sides.shorter.length - s),
                                least(kTile, sides.longer.length - l)};
    Place taken = 0;
    LOCKSTEP_NO_UNROLL
    for (Place lane = 0; lane < kLanes; ++lane) {
      taken = tile.walk(lane, partners.data());
    }
    for (Place p = 0; p < taken; ++p) {
      if (partners[p] != kNowhere && sums.add(s + p, sides.term_at(s + p, l + partners[p]))) {
        return sums.total();
      }
    }
    s += taken;
    l += tile.steps() - taken;
  }
  return sums.total();
}

/// The bitmap sifts a stretch of rows without a branch, and only those that pass are looked for.
template <class S, class Index>
Sum<S> look_up_on_host(const Sides<S, Index>& sides, const RowTable<Index>& table) {
  constexpr Place kStretch = 64;
  LaneSums<S> sums;
  std::array<Place, kStretch> passed{};
  const Index* rows = sides.shorter.rows;
  for (Place begin = 0; begin < sides.shorter.length; begin += kStretch) {
    Place count = 0;
    for (Place s = begin; s < least(begin + kStretch, sides.shorter.length); ++s) {
      passed[count] = s;
      count += table.guess(rows[s]).possible ? 1 : 0;
    }
    for (Place c = 0; c < count; ++c) {
      const Place s = passed[c];
      auto guess = table.guess(rows[s]);
      if (table.confirm(rows[s], guess) && sums.add(s, sides.term_at(s, guess.place))) {
        return sums.total();
      }
    }
  }
  return sums.total();
}

template <class S, class Index>
void run_task_on_host(const Batch& batch, Place task, std::vector<std::uint32_t>& memory) {
  const Place begin = batch.tasks[task];
  const auto longer = Sides<S, Index>(batch, batch.jobs[batch.order[begin]]).longer;
  const RowTable<Index> table(longer.rows, longer.length, memory.data(),
                              static_cast<Place>(memory.size()));
  std::fill_n(memory.begin(), table.cells(), 0);
  for (Place p = 0; p < longer.length; ++p) {
    table.enter(p);
  }
  for (Place n = begin; n < batch.tasks[task + 1]; ++n) {
    const Sides<S, Index> sides(batch, batch.jobs[batch.order[n]]);
    (in_sequence(sides.shorter.length, longer.length) ? look_up_few(sides, table)
                                                      : look_up_on_host(sides, table))
        .store(batch, batch.order[n]);
  }
}

template <class S, class Index>
void run_buckets_on_host(const exec::Device& device, const Batch& batch) {
  constexpr Place kEntriesAtOnce = 256;
  constexpr Place kMostCells = 1 << 16;
  const Place end = batch.buckets[kLookUp];
  std::atomic<Place> next_entry = batch.buckets[kBothShort];
  std::atomic<Place> next_task = 0;
  std::vector<std::vector<std::uint32_t>> tables(device.threads(),
                                                 std::vector<std::uint32_t>(kMostCells));
  exec::parallel_for(device, device.threads(), [&](std::int64_t thread, std::int64_t /*next*/) {
    exec::detail::run_native([&] {
      for (Place task = next_task++; task < batch.tiers[kTiers]; task = next_task++) {
        run_task_on_host<S, Index>(batch, task, tables[thread]);
      }
      for (Place begin = 0; (begin = next_entry.fetch_add(kEntriesAtOnce)) < end;) {
        for (Place n = begin; n < least(begin + kEntriesAtOnce, end); ++n) {
          const Sides<S, Index> sides(batch, batch.jobs[batch.order[n]]);
          (n < batch.buckets[kMerge] ? step_through(sides) : merge_on_host(sides))
              .store(batch, batch.order[n]);
        }
      }
    });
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
