#include "inflation/forecasts.hpp"

#include <algorithm>
#include <cmath>

namespace lockstep::inflation {
namespace {

/// A solve of this many steps takes about two seconds.
constexpr int kMaxCheckedSteps = 1024;

}  // namespace

bool Expectation::contradicts(const Reading& reading, double errors) const {
  constexpr double kGridError = 0.02;
  // In the log-weight that error counts a few times, and once more for each so many steps.
  constexpr double kCounts = 2.5;
  constexpr double kStepsForCount = 100;
  const Spread& found = reading.weighted[0];
  if (forecast.log_weight - reading.log_weight >
      errors * reading.log_weight_error + kGridError * (kCounts + goal.steps / kStepsForCount) +
          log_weight_slack) {
    return true;
  }
  return !goal.end &&
         (std::abs(forecast.mean - found.mean) >
              errors * found.mean_error + kGridError * std::sqrt(found.variance) + mean_slack ||
          std::abs(forecast.variance - found.variance) >
              errors * found.variance_error + kGridError * found.variance + variance_slack);
}

void Forecasts::adopt(const Guide& guide) {
  const auto step = static_cast<int>(guide.rows.size());
  expectations_.insert_or_assign(step, Expectation{guide.forecast, {step, true}});
}

/// Euler's scheme is of first order, so the chain is within about the difference of these two.
Expectation Forecasts::from_longer_steps(int step) const {
  const auto solve = [&](int steps) {
    return solve_guide(*process_, dt_ * step / steps, {steps, true}).forecast;
  };
  const Guide::Forecast fine = solve(kMaxCheckedSteps);
  const Guide::Forecast coarse = solve(kMaxCheckedSteps / 2);
  const double log_weight_slack = 2 * std::abs(fine.log_weight - coarse.log_weight);
  return {fine,
          {kMaxCheckedSteps, true},
          log_weight_slack,
          2 * std::abs(fine.mean - coarse.mean),
          2 * std::abs(fine.variance - coarse.variance)};
}

const Expectation& Forecasts::at(int step) {
  if (!expectations_.contains(step)) {
    if (step > kMaxCheckedSteps) {
      expectations_.emplace(step, from_longer_steps(step));
    } else {
      adopt(guides_.emplace(step, solve_guide(*process_, dt_, {step, true})).first->second);
    }
  }
  return expectations_.at(step);
}

const Guide* Forecasts::solved_guide(int step) const {
  const auto found = guides_.find(step);
  return found == guides_.end() ? nullptr : &found->second;
}

std::size_t Forecasts::first_failing(
    std::span<const int> steps, const std::vector<std::size_t>& candidates,
    const std::function<bool(std::size_t, const Expectation&)>& fails) {
  const auto passes = [&](std::size_t record) { return !fails(record, at(steps[record])); };
  if (candidates.empty() || passes(candidates.back())) {
    return steps.size();
  }
  return *std::ranges::partition_point(candidates, passes);
}

}  // namespace lockstep::inflation
