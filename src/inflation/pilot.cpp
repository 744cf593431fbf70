#include "inflation/pilot.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "inflation/limits.hpp"
#include "inflation/walker.hpp"

namespace lockstep::inflation {
namespace {

constexpr std::uint64_t kPilotHistories = 2 * kCommonChunk;

/// A needless guide costs only time, so this asks much more of a sample than a verdict does.
bool casts_doubt(const Expectation& expected, const Reading& reading) {
  constexpr double kErrors = 2.5;
  constexpr double kNegligibleShift = 1e-3;
  const Guide::Forecast& grid = expected.forecast;
  return expected.contradicts(reading, kErrors) ||
         std::abs(grid.mean_shift) > kNegligibleShift * std::sqrt(grid.variance) ||
         std::abs(grid.variance_shift) > kNegligibleShift * grid.variance;
}

std::vector<int> within_guided_limits(std::vector<int> steps) {
  std::erase_if(steps, [](int step) { return step > kMaxGuidedSteps; });
  for (std::size_t stride = 1;; ++stride) {
    std::vector<int> kept;
    for (std::size_t i = 0; i < steps.size(); ++i) {
      if ((steps.size() - 1 - i) % stride == 0) {
        kept.push_back(steps[i]);
      }
    }
    if (std::reduce(kept.begin(), kept.end(), std::int64_t{0}) <= kMaxGuidedStepsInAll) {
      return kept;
    }
  }
}

}  // namespace

Pilot::Pilot(const comm::Context& context, const Campaign& campaign, const detail::Process& process,
             double dt, std::vector<int> steps)
    : steps_(std::move(steps)) {
  std::vector<Route> routes;
  routes.emplace_back(context.device(), process,
                      Stepping{dt, Precision::fp64, random::make_key(0, "inflation.pilot")},
                      RoutePlan{{steps_.back(), true}, steps_});
  const Walker walker(context, process, routes, kPilotHistories);
  const Totals totals = campaign.pilot(
      {&walker.tally(), kCommonChunk, walker.batch(), std::cref(walker)}, kPilotHistories);
  readings_ = readings_of(routes[0], totals, kPilotHistories);
  farthest_ = routes[0].farthest();
}

std::vector<int> Pilot::steps_to_guide(Forecasts& forecasts) const {
  const auto is_even = [&](std::size_t record) {
    return readings_[record].verdict == Verdict::reliable &&
           2 * readings_[record].effective_samples >= static_cast<double>(kPilotHistories);
  };
  std::vector<std::size_t> even;
  for (std::size_t record = 0; record < steps_.size(); ++record) {
    if (is_even(record) && steps_[record] <= kMaxGuidedSteps) {
      even.push_back(record);
    }
  }
  const std::size_t first_outweighed =
      forecasts.first_failing(steps_, even, [&](std::size_t record, const Expectation& expected) {
        return casts_doubt(expected, readings_[record]);
      });
  std::vector<int> failing;
  for (std::size_t record = 0; record < steps_.size(); ++record) {
    if (record >= first_outweighed || !is_even(record)) {
      failing.push_back(steps_[record]);
    }
  }
  return within_guided_limits(std::move(failing));
}

Precision Pilot::precision_for(std::span<const Guide> guides) const {
  // Sums of fourth powers then stay between 1e-32 and 1e36.
  constexpr double kMinVariance = 1e-16;
  constexpr double kLargestVariance = 1e14;
  const auto is_far = [](double x) { return std::abs(x) > kLargestSinglePath; };
  const auto is_extreme = [&](const Spread& spread) {
    return spread.variance > kLargestVariance ||
           (spread.variance > 0 && spread.variance < kMinVariance);
  };
  const bool needs_double =
      is_far(farthest_) ||
      std::ranges::any_of(
          guides, [&](const Guide& guide) { return std::ranges::any_of(guide.path, is_far); }) ||
      std::ranges::any_of(readings_, [&](const Reading& reading) {
        return std::ranges::any_of(reading.plain, is_extreme);
      });
  return needs_double ? Precision::fp64 : Precision::fp32;
}

}  // namespace lockstep::inflation
