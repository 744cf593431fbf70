/// The default counts, and the sizes past which a run is refused.
#pragma once

#include <cstdint>

#include "reduce/wide_sum.hpp"

namespace lockstep::inflation {

inline constexpr std::uint64_t kUsualHistories = 100'000;
inline constexpr std::uint64_t kUsualRuns = 50'000;

/// A sum's terms are chunks of at least 1,024 histories, or single runs.
inline constexpr std::uint64_t kMaxHistories = 1024 * reduce::WideSum::kMaxTerms;
inline constexpr std::uint64_t kMaxRuns = reduce::WideSum::kMaxTerms;

/// Tables for these sizes are held whole on every rank: each takes under 300 MB.
inline constexpr std::uint64_t kMaxSteps = 1 << 20;
inline constexpr std::uint64_t kMaxRecords = 1 << 14;
inline constexpr int kMaxGuidedSteps = 1 << 13;
inline constexpr int kMaxGuidedStepsInAll = 1 << 16;
inline constexpr std::uint64_t kMaxBins = 10'000;
inline constexpr std::uint64_t kMaxSurveyedSteps = 1 << 16;

/// A run toward a passage can't be interrupted, and takes about a second for this many steps.
inline constexpr std::uint64_t kMaxTypicalSteps = 10'000'000;
/// For the cap on runs that may never end.
inline constexpr std::uint64_t kMaxTrappedSteps = 100'000'000;

}  // namespace lockstep::inflation
