/// Dot products of columns that a rank has at hand: classify, bucket, and run the kernels.
#pragma once

#include <algorithm>

#include "lockstep/exec/atomic.hpp"
#include "lockstep/exec/trace.hpp"
#include "sparse/engine.hpp"
#include "sparse/parallel.hpp"

namespace lockstep::sparse {

using detail::Job;
using detail::Kernels;

/// The column ids of some dot products, A's and B's.
struct Pairs {
  Array a;
  Array b;

  [[nodiscard]] Word size() const { return a.size(); }
};

/// For each pair. An absent result has all its bits zero.
struct Dots {
  Array values;
  Array absent;
};

inline Dots make_dots(exec::Device& device, Word size, Type type) {
  return {Array(device, size, value_width(type)), Array(device, size, 1)};
}

/// What a rank has done.
struct Tally {
  std::array<Word, detail::kLookUp + 1> entries{};  ///< In each bucket, with the tiers as one.
  Word work = 0;
};

/// Finding and bucketing an entry costs about as much as looking up this many rows.
inline constexpr Word kEntryWork = 32;

LOCKSTEP_HD Word work_of(Word a_length, Word b_length) {
  return kEntryWork + (a_length < b_length ? a_length : b_length);
}

/// Numbers the columns of both operands, and puts the bucket above that in a key to sort by.
struct BucketKey {
  ColumnsView a;
  ColumnsView b;
  View a_ids;
  View b_ids;
  int column_bits;

  [[nodiscard]] LOCKSTEP_HD Job job(Word e) const {
    const Word i = a.slot(a_ids[e]);
    const Word j = b.slot(b_ids[e]);
    return {a.starts[i], a.length(i), b.starts[j], b.length(j)};
  }

  [[nodiscard]] LOCKSTEP_HD Word longer_column(Word e, const Job& job) const {
    return job.a_is_longer() ? a.slot(a_ids[e]) : a.slots + b.slot(b_ids[e]);
  }

  [[nodiscard]] LOCKSTEP_HD Word first_of(int bucket) const {
    return static_cast<Word>(bucket) << column_bits;
  }
};

/// Fills in the jobs, clears the results, and returns each entry's key.
template <class On>
Array classify(const On& on, const BucketKey& key, Word size, Job* jobs, const Dots& dots,
               Tally& tally) {
  // How many entries have each column as their longer one, counted only as far as it matters.
  const Array users = filled(on, key.a.slots + key.b.slots, kOffsetBytes, 0);
  tally.work += on.fold(size, Add{},
                        [key, jobs, users = users.data(), values = dots.values.view(),
                         absent = dots.absent.view()] LOCKSTEP_KERNEL(Word e) {
                          const Job job = key.job(e);
                          const int bucket = detail::bucket_of(job);
                          jobs[e] = job;
                          values.set(e, 0);
                          absent.set(e, bucket == detail::kEmpty ? 1 : 0);
                          if (bucket >= detail::kMerge) {
                            Offset& count = users[key.longer_column(e, job)];
                            if (exec::atomic_load(count) < detail::kShared) {
                              exec::atomic_add(count, 1);
                            }
                          }
                          return work_of(job.a_length, job.b_length);
                        });
  return tabulate(on, size, exec::width_for(key.first_of(detail::kBuckets) - 1),
                  [key, jobs, users = users.data()] LOCKSTEP_KERNEL(Word e) {
                    const Job job = jobs[e];
                    const int bucket = detail::bucket_of(job);
                    if (bucket < detail::kMerge) {
                      return key.first_of(bucket);
                    }
                    const Word column = key.longer_column(e, job);
                    if (bucket == detail::kMerge && users[column] < detail::kShared) {
                      return key.first_of(bucket);
                    }
                    return key.first_of(detail::kLookUp + detail::tier_of(job.longer())) + column;
                  });
}

/// Where each task begins, and the last one ends. A column with many entries makes several tasks,
/// of a size at which building its table again costs little.
template <class On>
Array find_tasks(const On& on, const Array& sorted_keys, int column_bits) {
  constexpr Word kMinEntries = 256;
  return where(on, Word{sorted_keys.size()} + 1,
               [=, keys = sorted_keys.view(), size = sorted_keys.size()] LOCKSTEP_KERNEL(Word n) {
                 if (n == size) {
                   return true;
                 }
                 const Word bucket = keys[n] >> column_bits;
                 return bucket >= detail::kLookUp &&
                        (n == 0 || keys[n] != keys[n - 1] ||
                         (n & ((kMinEntries << (bucket - detail::kLookUp)) - 1)) == 0);
               });
}

inline detail::Operand operand_of(const Columns& columns) {
  return {columns.rows.data<void>(), columns.values.data<void>(), columns.values.view().constant};
}

template <class On>
void run_slab(const On& on, const Columns& a, const Columns& b, const Pairs& pairs,
              const Kernels& kernels, const Dots& dots, Tally& tally) {
  exec::Device& device = on.context->device();
  const BucketKey key{a.view(), b.view(), pairs.a.view(), pairs.b.view(),
                      bits_below(a.slots() + b.slots())};
  const exec::Buffer<Job> jobs(device, pairs.size(), exec::Memory::pooled);
  Array keys = classify(on, key, pairs.size(), jobs.data(), dots, tally);
  const Array order = sort(on, keys, key.first_of(detail::kBuckets));
  const Array tasks = find_tasks(on, keys, key.column_bits);

  std::vector<Word> firsts;
  for (int bucket = 0; bucket <= detail::kBuckets; ++bucket) {
    firsts.push_back(key.first_of(bucket));
  }
  const std::vector<Word> buckets = count_below(on, keys, firsts);
  const std::vector<Word> tiers =
      count_below(on, tasks, {buckets.begin() + detail::kLookUp, buckets.end()});
  keys = {};

  detail::Batch batch{.a = operand_of(a),
                      .b = operand_of(b),
                      .index_bytes = a.rows.width(),
                      .jobs = jobs.data(),
                      .order = order.data(),
                      .tasks = tasks.data(),
                      .absent = dots.absent.data<std::uint8_t>(),
                      .values = dots.values.data<void>()};
  const auto narrow = [](Word place) { return static_cast<Offset>(place); };
  std::ranges::transform(buckets, batch.buckets.begin(), narrow);
  std::ranges::transform(tiers, batch.tiers.begin(), narrow);
  for (int bucket = 0; bucket < detail::kBuckets; ++bucket) {
    tally.entries.at(std::min<int>(bucket, detail::kLookUp)) +=
        buckets[bucket + 1] - buckets[bucket];
  }
  (device.backend() == exec::Backend::cuda ? kernels.cuda : kernels.cpu)(device, batch);
}

template <class On>
Dots local_dots(const On& on, const Columns& a, const Columns& b, const Pairs& pairs,
                const Kernels& kernels, Tally& tally) {
  const exec::TraceRange range("sparse.dots");
  Dots dots = make_dots(on.context->device(), pairs.size(), kernels.type);
  for (Word begin = 0; begin < pairs.size(); begin += kSlabEntries) {
    const Word end = std::min(begin + kSlabEntries, pairs.size());
    run_slab(on, a, b, {pairs.a.slice(begin, end), pairs.b.slice(begin, end)}, kernels,
             {dots.values.slice(begin, end), dots.absent.slice(begin, end)}, tally);
  }
  return dots;
}

}  // namespace lockstep::sparse
