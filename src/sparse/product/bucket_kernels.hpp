/// Computes dot products of columns that a rank has at hand: classifies each by its two lengths,
/// sorts them into buckets, and runs the semiring's kernels.
#pragma once

#include <algorithm>
#include <array>
#include <vector>

#include "lockstep/exec/atomic.hpp"
#include "lockstep/exec/trace.hpp"
#include "sparse/matrix/primitives.hpp"
#include "sparse/product/dense_kernels.hpp"
#include "sparse/product/spgemm.hpp"

namespace lockstep::sparse {

using detail::DotExtents;

/// The model of a dot product's cost by which the ranks are balanced.
LOCKSTEP_HD Index work_of(Index a_length, Index b_length) {
  return kWorkPerDot + (a_length < b_length ? a_length : b_length);
}

/// Makes the keys by which dot products are sorted. A key's high bits are the bucket. For a lookup,
/// its low bits number the longer column among the slots of both operands.
struct BucketKey {
  CscView a;
  CscView b;
  View a_ids;
  View b_ids;
  int column_bits;

  [[nodiscard]] LOCKSTEP_HD DotExtents extents(Index e) const {
    const Index i = a.slot(a_ids[e]);
    const Index j = b.slot(b_ids[e]);
    return {a.starts[i], a.length(i), b.starts[j], b.length(j)};
  }

  [[nodiscard]] LOCKSTEP_HD Index longer_column(Index e, const DotExtents& extents) const {
    return extents.a_is_longer() ? a.slot(a_ids[e]) : a.slots + b.slot(b_ids[e]);
  }

  [[nodiscard]] LOCKSTEP_HD Index first_key(int bucket) const {
    return static_cast<Index>(bucket) << column_bits;
  }
};

/// Fills in each dot product's extents, clears its result, and returns its sort key.
template <class Launcher>
Array classify(Launcher launcher, const BucketKey& key, Index size, DotExtents* all_extents,
               const DotResults& results, BucketCounts& counts) {
  // How many dot products have each column as their longer one, counted up to `kMinBitmapUsers`.
  const Array users = filled(launcher, key.a.slots + key.b.slots, kOffsetBytes, 0);
  counts.work +=
      launcher.fold(size, FoldSum{},
                    [key, all_extents, users = users.data(), values = results.values.view(),
                     absent = results.absent.view()] LOCKSTEP_KERNEL(Index e) {
                      const DotExtents extents = key.extents(e);
                      const int bucket = detail::bucket_of(extents);
                      all_extents[e] = extents;
                      values.set(e, 0);
                      absent.set(e, bucket == detail::kEmpty ? 1 : 0);
                      if (bucket >= detail::kMerge) {
                        Offset& count = users[key.longer_column(e, extents)];
                        if (exec::atomic_load(count) < detail::kMinBitmapUsers) {
                          exec::atomic_add(count, 1);
                        }
                      }
                      return work_of(extents.a_length, extents.b_length);
                    });
  return tabulate(launcher, size, exec::width_for(key.first_key(detail::kBuckets) - 1),
                  [key, all_extents, users = users.data()] LOCKSTEP_KERNEL(Index e) {
                    const DotExtents extents = all_extents[e];
                    const int bucket = detail::bucket_of(extents);
                    if (bucket < detail::kMerge) {
                      return key.first_key(bucket);
                    }
                    const Index column = key.longer_column(e, extents);
                    if (bucket == detail::kMerge && users[column] < detail::kMinBitmapUsers) {
                      return key.first_key(bucket);
                    }
                    return key.first_key(detail::kLookup + detail::tier_of(extents.longer())) +
                           column;
                  });
}

/// The offset at which each group of lookups begins, and at which the last ends. A column with many
/// lookups makes several groups, of a size at which building its bitmap again costs little.
template <class Launcher>
Array find_groups(Launcher launcher, const Array& sorted_keys, int column_bits) {
  constexpr Index kMinGroupSize = 256;
  return offsets_where(
      launcher, Index{sorted_keys.size()} + 1,
      [=, keys = sorted_keys.view(), size = sorted_keys.size()] LOCKSTEP_KERNEL(Index n) {
        if (n == size) {
          return true;
        }
        const Index bucket = keys[n] >> column_bits;
        return bucket >= detail::kLookup &&
               (n == 0 || keys[n] != keys[n - 1] ||
                (n & ((kMinGroupSize << (bucket - detail::kLookup)) - 1)) == 0);
      });
}

/// Buckets and computes one slab of dot products.
template <class Launcher>
void run_slab(Launcher launcher, const Csc& a, const Csc& b, const DotList& list,
              const SemiringKernels& kernels, const DotResults& results, BucketCounts& counts) {
  exec::Device& device = *launcher.device;
  const BucketKey key{a.view(), b.view(), list.a.view(), list.b.view(),
                      bits_below(a.slots() + b.slots())};
  const exec::Buffer<DotExtents> all_extents(device, list.size(), exec::Memory::pooled);
  Array keys = classify(launcher, key, list.size(), all_extents.data(), results, counts);
  const Array order = sort_with_permutation(launcher, keys, key.first_key(detail::kBuckets));
  const Array groups = find_groups(launcher, keys, key.column_bits);

  std::vector<Index> first_keys;
  for (int bucket = 0; bucket <= detail::kBuckets; ++bucket) {
    first_keys.push_back(key.first_key(bucket));
  }
  const std::vector<Index> bucket_starts = lower_bounds(launcher, keys, first_keys);
  const std::vector<Index> tier_starts = lower_bounds(
      launcher, groups, {bucket_starts.begin() + detail::kLookup, bucket_starts.end()});
  keys = {};

  detail::BucketedDots dots{.a = view_of(a),
                            .b = view_of(b),
                            .index_bytes = a.rows.width(),
                            .extents = all_extents.data(),
                            .order = order.data(),
                            .groups = groups.data(),
                            .absent = results.absent.data<std::uint8_t>(),
                            .values = results.values.data<void>()};
  const auto narrow = [](Index offset) { return static_cast<Offset>(offset); };
  std::ranges::transform(bucket_starts, dots.bucket_starts.begin(), narrow);
  std::ranges::transform(tier_starts, dots.tier_starts.begin(), narrow);
  for (int bucket = 0; bucket < detail::kBuckets; ++bucket) {
    counts.dots.at(std::min<int>(bucket, detail::kLookup)) +=
        bucket_starts[bucket + 1] - bucket_starts[bucket];
  }
  kernels.sparse_dots(device, dots);
}

template <class Launcher>
void compute_dots(Launcher launcher, const Csc& a, const Csc& b, const DotList& list,
                  const DotResults& results, DotRun& run) {
  const exec::TraceRange range("sparse.dots");
  if (list.size() == 0 || compute_dense_dots(launcher, a, b, list, results, run)) {
    return;
  }
  const Index slab = dots_per_slab(*launcher.device);
  for (Index begin = 0; begin < list.size(); begin += slab) {
    const Index end = std::min(begin + slab, list.size());
    run_slab(launcher, a, b, list.slice(begin, end), run.kernels, results.slice(begin, end),
             run.counts);
  }
}

template void compute_dots(UnitLauncher, const Csc&, const Csc&, const DotList&, const DotResults&,
                           DotRun&);

}  // namespace lockstep::sparse
