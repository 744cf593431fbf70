/// The default sample counts, and the sizes beyond which a run is refused.
#pragma once

#include <cstdint>

#include "reduce/wide_sum.hpp"

namespace lockstep::inflation {

inline constexpr std::uint64_t kDefaultHistories = 100'000;
inline constexpr std::uint64_t kDefaultRuns = 50'000;
inline constexpr std::uint64_t kDefaultTrunks = 2'000;

/// A sum has a limited number of terms. Each is a chunk of at least 1,024 histories, or one run.
inline constexpr std::uint64_t kMaxHistories = 1024 * reduce::WideSum::kMaxTerms;
inline constexpr std::uint64_t kMaxRuns = reduce::WideSum::kMaxTerms;

/// Every rank holds the whole of each table that these limits bound, in under 300 MB.
inline constexpr std::uint64_t kMaxSteps = 1 << 20;
inline constexpr std::uint64_t kMaxRecords = 1 << 14;
inline constexpr int kMaxGuidedSteps = 1 << 13;
inline constexpr int kMaxTotalGuidedSteps = 1 << 16;
inline constexpr std::uint64_t kMaxBins = 10'000;
inline constexpr std::uint64_t kMaxBands = 1'000;
inline constexpr std::uint64_t kMaxForwardSteps = 1 << 16;

/// The limit on a typical run toward a passage. A run can't be interrupted, and this many steps
/// take about a second.
inline constexpr std::uint64_t kMaxTypicalSteps = 10'000'000;
/// The limit on the cap, if some runs may never end.
inline constexpr std::uint64_t kMaxTrappedSteps = 100'000'000;

}  // namespace lockstep::inflation
