/// The tolerances of the grid's predictions, and predictions for histories too long for a grid.
#include "inflation/guiding/grid_predictions.hpp"

#include <algorithm>
#include <cmath>

#include "inflation/sampling/limits.hpp"

namespace lockstep::inflation {
namespace {

/// Longer histories are predicted with longer steps. A solve of this many steps takes about two
/// seconds.
constexpr int kMaxCheckedSteps = 1024;

}  // namespace

bool GridPrediction::contradicts(const RecordEstimate& estimate, double errors) const {
  constexpr double kGridError = 0.02;
  // The log-weight's tolerance is a multiple of the grid's error, which grows with the number of
  // steps.
  constexpr double kBaseMultiple = 2.5;
  constexpr double kStepsPerMultiple = 100;
  const MomentEstimate& found = estimate.weighted[0];
  if (grid.log_weight - estimate.log_weight >
      errors * estimate.log_weight_error +
          kGridError * (kBaseMultiple + target.steps / kStepsPerMultiple) + log_weight_tolerance) {
    return true;
  }
  return !target.end &&
         (std::abs(grid.mean - found.mean) >
              errors * found.mean_error + kGridError * std::sqrt(found.variance) + mean_tolerance ||
          std::abs(grid.variance - found.variance) >
              errors * found.variance_error + kGridError * found.variance + variance_tolerance);
}

void GridPredictions::adopt(const Guide& guide) {
  const int step = guide.steps();
  predictions_.insert_or_assign(step, GridPrediction{guide.grid, {step, true}});
}

/// Euler's scheme is of first order, so the difference between two step lengths estimates the
/// error.
GridPrediction GridPredictions::from_longer_steps(int step) const {
  const auto solve = [&](int steps) {
    return solve_guide(*process_, dt_ * step / steps, {steps, true}).grid;
  };
  const Guide::GridSolution fine = solve(kMaxCheckedSteps);
  const Guide::GridSolution coarse = solve(kMaxCheckedSteps / 2);
  const double log_weight_tolerance = 2 * std::abs(fine.log_weight - coarse.log_weight);
  return {fine,
          {kMaxCheckedSteps, true},
          log_weight_tolerance,
          2 * std::abs(fine.mean - coarse.mean),
          2 * std::abs(fine.variance - coarse.variance)};
}

const GridPrediction& GridPredictions::at(int step) {
  if (!predictions_.contains(step)) {
    if (step > (process_->components > 1 ? kMaxGuidedSteps : kMaxCheckedSteps)) {
      predictions_.emplace(step, from_longer_steps(step));
    } else {
      adopt(guides_.emplace(step, solve_guide(*process_, dt_, {step, true})).first->second);
    }
  }
  return predictions_.at(step);
}

const Guide* GridPredictions::solved_guide(int step) const {
  const auto found = guides_.find(step);
  return found == guides_.end() ? nullptr : &found->second;
}

std::size_t GridPredictions::first_failing(
    std::span<const int> steps, const std::vector<std::size_t>& candidates,
    const std::function<bool(std::size_t, const GridPrediction&)>& fails) {
  const auto passes = [&](std::size_t record) { return !fails(record, at(steps[record])); };
  if (candidates.empty() || passes(candidates.back())) {
    return steps.size();
  }
  return *std::ranges::partition_point(candidates, passes);
}

}  // namespace lockstep::inflation
