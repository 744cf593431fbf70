/// What each phase of a product costs one GPU, in picoseconds. docs/reference/performance.md says
/// how these were measured.
#pragma once

#include <algorithm>
#include <cmath>

#include "sparse/dry_run/census.hpp"

namespace lockstep::sparse::cost {

// For each item.
inline constexpr double kPass = 2.5;  ///< Reading it once, as a sum does.
inline constexpr double kExpand = 10;
inline constexpr double kCountInTable = 14;
inline constexpr double kOrient = 11;
inline constexpr double kCompress = 8;
inline constexpr double kCompact = 23;
inline constexpr double kPlace = 7;  ///< Finding one id's bin and place.
inline constexpr double kSelectColumns = 33;
inline constexpr double kUnique = 37;  ///< What `unique_keys` adds to its sort.

/// A radix sort takes a pass for each eight bits, and one to count the digits.
inline double sort(int bits, int key_bytes = 4) {
  return bits > 0 ? (1 + 9 * exec::ceil_div(bits, 8)) * (key_bytes > 4 ? 1.38 : 1) : 0;
}

/// Following the permutation of a sort into 2^bits interleaved runs, and undoing it.
inline double gather(int bits) { return std::min(4.0 + 3.2 * bits, 23.0); }
inline double scatter(int bits) { return std::min(5 * std::pow(1.53, bits), 59.0); }

// For each time.
inline constexpr double kHostWait = 15e6;  ///< The GPU idles while the host reads a result.
inline constexpr double kDealBins = 120e6;
inline constexpr double kTile = 200e6;  ///< The launches and waits of a tile's classification.

/// Sorting dot products into buckets, whose columns' slots have so many bits.
inline double classify(const DotWork& work, int slot_bits) {
  return work.dots * (37 + sort(slot_bits + 3));
}

/// A lookup of the product with values slows as the operand outgrows the caches, on one GPU as on a
/// grid. It was timed at scales 20, 23 and 25, and is taken to cost no more beyond those.
inline double valued_lookup(int scale) {
  const int within = std::clamp(scale, 20, 25);
  return within <= 23 ? std::lerp(2.7, 3.65, (within - 20) / 3.0)
                      : std::lerp(3.65, 5.7, (within - 23) / 2.0);
}

/// The semiring's kernels for one tile. Their last thread blocks run alone, for a time that grows
/// with the length of a dot product.
inline double dot_products(const DotWork& work, const CensusJob& job) {
  const double mean_length = work.lookups / std::max(work.dots, 1.0);
  if (job.step == GraphStep::triangles) {
    return 1.8 * work.lookups + 5.4 * work.bitmap_rows + 0.7e6 * mean_length;
  }
  return valued_lookup(job.scale) * work.lookups + 25 * work.bitmap_rows +
         5.2e6 * std::max(mean_length - 280, 0.0);
}

}  // namespace lockstep::sparse::cost
