/// What the product's kernels are given: mask entries, sorted into buckets.
#pragma once

#include <array>
#include <cstdint>

#include "lockstep/exec/device.hpp"
#include "lockstep/sparse/type.hpp"

namespace lockstep::sparse::detail {

using Offset = std::uint32_t;
inline constexpr Offset kNowhere = ~Offset{0};

/// Where the two columns of a mask entry lie in their operands.
struct alignas(16) Job {
  Offset a_start;
  Offset a_length;
  Offset b_start;
  Offset b_length;

  [[nodiscard]] LOCKSTEP_HD bool a_is_longer() const { return a_length > b_length; }
  [[nodiscard]] LOCKSTEP_HD Offset shorter() const { return a_is_longer() ? b_length : a_length; }
  [[nodiscard]] LOCKSTEP_HD Offset longer() const { return a_is_longer() ? a_length : b_length; }
};

/// Lookups come in tiers by the longer column's length, each with a block of threads to suit it.
inline constexpr int kTiers = 4;

/// A lookup's bucket is `kLookUp` plus its tier.
enum Bucket : std::uint8_t { kEmpty, kBothShort, kMerge, kLookUp };
inline constexpr int kBuckets = kLookUp + kTiers;

/// Columns up to this length are short.
inline constexpr Offset kShort = 24;
/// Lengths within this factor are similar.
inline constexpr Offset kSimilar = 2;
/// A longer column that this many entries share repays a table, even for similar lengths.
inline constexpr Offset kShared = 4;

LOCKSTEP_HD constexpr int tier_of(Offset longer) {
  return static_cast<int>(longer > 192) + static_cast<int>(longer > 768) +
         static_cast<int>(longer > 4096);
}

/// `kMerge` is only a proposal: see `kShared`.
LOCKSTEP_HD int bucket_of(const Job& job) {
  if (job.shorter() == 0) {
    return kEmpty;
  }
  if (job.longer() <= kShort) {
    return kBothShort;
  }
  return job.longer() <= kSimilar * job.shorter() ? kMerge : kLookUp + tier_of(job.longer());
}

struct Operand {
  const void* rows;
  const void* values;  ///< Null if there is only `iso`.
  std::uint64_t iso;
};

/// All pointers are to device memory.
struct Batch {
  Operand a;
  Operand b;
  int index_bytes;

  const Job* jobs;
  /// The entries by bucket, and in a lookup's bucket by their longer column.
  const Offset* order;
  /// Where each bucket begins in `order`.
  std::array<Offset, kBuckets + 1> buckets;
  /// Where each task begins in `order`. A task is a run of lookups in one column.
  const Offset* tasks;
  /// Where each tier begins in `tasks`.
  std::array<Offset, kTiers + 1> tiers;

  /// For each entry. The kernels set a flag or a value, and leave the other as it is.
  std::uint8_t* absent;
  void* values;
};

/// A semiring, compiled.
struct Kernels {
  using Run = void (*)(exec::Device&, const Batch&);

  Type type;
  bool reads_values;
  Run cpu;
  Run cuda;  ///< May be null.
};

}  // namespace lockstep::sparse::detail
