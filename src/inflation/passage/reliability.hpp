/// Decides which estimates of a first passage can be trusted.
#pragma once

#include <cstdint>

#include "inflation/passage/plan.hpp"

namespace lockstep::inflation {

/// With fewer runs than this, the error of the mean weight is too uncertain for a test.
inline constexpr std::uint64_t kMinRunsToCheckWeights = 1000;

/// Whether the likelihood ratios average to 1, within five standard errors.
bool weights_are_normalized(const Totals& totals, std::uint64_t runs);

/// Makes the figures that can't be trusted NaN, adds the known biases to the errors, and adds the
/// warnings that say so.
void withhold_unreliable_figures(PassageResult& result, const Totals& totals, std::uint64_t runs,
                                 const PassagePlan& plan);

}  // namespace lockstep::inflation
