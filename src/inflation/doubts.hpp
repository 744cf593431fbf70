/// Judges a passage's estimates.
#pragma once

#include <cstdint>

#include "inflation/flight_plan.hpp"

namespace lockstep::inflation {

/// The error of the weights' sum means little with fewer runs.
inline constexpr std::uint64_t kFewestWeighedRuns = 1000;

/// Whether the runs' weights average 1, within their error.
bool weights_add_up(const Totals& totals, std::uint64_t runs);

/// Makes the figures that can't be trusted NaN, widens the mean's error by its biases, and adds the
/// warnings that say so.
void withhold_doubtful(PassageResult& result, const Totals& totals, std::uint64_t runs,
                       const FlightPlan& plan);

}  // namespace lockstep::inflation
