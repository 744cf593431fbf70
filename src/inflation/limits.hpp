/// The sizes past which a run is refused.
#pragma once

#include <cstdint>

#include "reduce/wide_sum.hpp"

namespace lockstep::inflation {

/// A sum's terms are chunks of at least 1,024 histories, or single runs.
inline constexpr std::uint64_t kMostHistories = 1024 * reduce::WideSum::kMostTerms;
inline constexpr std::uint64_t kMostRuns = reduce::WideSum::kMostTerms;

/// Tables for these sizes are held whole on every rank: each takes under 300 MB.
inline constexpr std::uint64_t kMostSteps = 1 << 20;
inline constexpr std::uint64_t kMostRecords = 1 << 14;
inline constexpr int kMostGuidedSteps = 1 << 13;
inline constexpr int kMostGuidedStepsInAll = 1 << 16;
inline constexpr std::uint64_t kMostBins = 10'000;
inline constexpr std::uint64_t kMostSurveyedSteps = 1 << 16;

}  // namespace lockstep::inflation
