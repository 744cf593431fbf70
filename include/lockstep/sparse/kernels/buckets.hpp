/// The input of the masked SpGEMM's kernels: one dot product for each mask entry, sorted into
/// buckets by the lengths of its two columns.
#pragma once

#include <array>
#include <cstdint>

#include "lockstep/exec/device.hpp"
#include "lockstep/sparse/type.hpp"

namespace lockstep::sparse::detail {

/// A position in one of a rank's arrays.
using Offset = std::uint32_t;
inline constexpr Offset kNotFound = ~Offset{0};

/// Where the two columns of one dot product lie in their operands' arrays.
struct alignas(16) DotExtents {
  Offset a_start;
  Offset a_length;
  Offset b_start;
  Offset b_length;

  [[nodiscard]] LOCKSTEP_HD bool a_is_longer() const { return a_length > b_length; }
  [[nodiscard]] LOCKSTEP_HD Offset shorter() const { return a_is_longer() ? b_length : a_length; }
  [[nodiscard]] LOCKSTEP_HD Offset longer() const { return a_is_longer() ? a_length : b_length; }
};

/// Lookups are divided into tiers by the longer column's length, and each tier has a thread block
/// size of its own.
inline constexpr int kTiers = 4;

/// The method that computes a dot product. The bucket of a lookup is `kLookup` plus its tier.
enum Bucket : std::uint8_t { kEmpty, kBothShort, kMerge, kLookup };
inline constexpr int kBuckets = kLookup + kTiers;

/// One thread computes a dot product whose columns both have at most this many entries.
inline constexpr Offset kMaxShortLength = 24;
/// Columns whose lengths are within this factor are merged.
inline constexpr Offset kMaxMergeRatio = 2;
/// A longer column that this many dot products share repays the building of a bitmap, even if the
/// lengths would allow a merge.
inline constexpr Offset kMinBitmapUsers = 4;

/// The longest column of each tier but the last.
inline constexpr Offset kMaxTier0Length = 192;
inline constexpr Offset kMaxTier1Length = 768;
inline constexpr Offset kMaxTier2Length = 4096;

LOCKSTEP_HD constexpr int tier_of(Offset longer) {
  return static_cast<int>(longer > kMaxTier0Length) + static_cast<int>(longer > kMaxTier1Length) +
         static_cast<int>(longer > kMaxTier2Length);
}

/// Classifies a dot product by its lengths. A `kMerge` may still become a lookup: see
/// `kMinBitmapUsers`.
LOCKSTEP_HD int bucket_of(const DotExtents& extents) {
  if (extents.shorter() == 0) {
    return kEmpty;
  }
  if (extents.longer() <= kMaxShortLength) {
    return kBothShort;
  }
  return extents.longer() <= kMaxMergeRatio * extents.shorter()
             ? kMerge
             : kLookup + tier_of(extents.longer());
}

/// The row indices and values of an operand in CSC form, without their types.
struct OperandView {
  const void* rows;
  const void* values;  ///< Null if the operand is iso-valued.
  std::uint64_t iso;   ///< The bits of an iso-valued operand's one value.
};

/// The dot products of one launch. All pointers are to device memory.
struct BucketedDots {
  OperandView a;
  OperandView b;
  int index_bytes;  ///< The width of a row index: 4 or 8.

  const DotExtents* extents;  ///< One for each dot product.
  /// The dot products' numbers, sorted by bucket, and within a lookup's bucket by longer column.
  const Offset* order;
  /// The offset in `order` at which each bucket begins.
  std::array<Offset, kBuckets + 1> bucket_starts;
  /// The offset in `order` at which each group begins. A group is a run of lookups that share their
  /// longer column, and so its bitmap.
  const Offset* groups;
  /// The offset in `groups` at which each tier begins.
  std::array<Offset, kTiers + 1> tier_starts;

  /// The results. For each dot product, a kernel either sets the flag that the columns share no
  /// row, or writes the value.
  std::uint8_t* absent;
  void* values;
};

}  // namespace lockstep::sparse::detail
