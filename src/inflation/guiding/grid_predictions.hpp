/// Checks Monte Carlo estimates against the grid solution of the backward equation, which includes
/// the rare histories that a sample misses.
#pragma once

#include <functional>
#include <map>
#include <span>
#include <vector>

#include "inflation/ensemble/record_estimate.hpp"
#include "inflation/guiding/guide.hpp"

namespace lockstep::inflation {

/// The grid's prediction for one target.
struct GridPrediction {
  Guide::GridSolution grid;
  GuideTarget target;
  /// The additional uncertainties of a prediction that was computed with longer time steps.
  double log_weight_tolerance = 0;
  double mean_tolerance = 0;
  double variance_tolerance = 0;

  /// Whether an estimate differs from the prediction by more than the grid's own error plus
  /// `errors` standard errors.
  [[nodiscard]] bool contradicts(const RecordEstimate& estimate, double errors = 5) const;
};

/// The predictions for weighted, unconstrained histories. Each is solved for once, when it is first
/// needed.
class GridPredictions {
 public:
  /// The model must be one that can be guided.
  GridPredictions(const detail::Process& process, double dt) : process_(&process), dt_(dt) {}

  /// Makes a guide's grid solution the prediction for its last step.
  void adopt(const Guide& guide);
  /// The prediction after `step` steps.
  const GridPrediction& at(int step);
  /// The guide that `at` has solved for exactly this step, or null.
  [[nodiscard]] const Guide* solved_guide(int step) const;

  /// Returns the first of the candidate records that `fails`, or the number of steps if none does.
  /// Even weights don't prove that no rare history outweighs the whole sample, but the grid shows
  /// such histories. Once they dominate they keep dominating, so the search is a bisection.
  std::size_t first_failing(std::span<const int> steps, const std::vector<std::size_t>& candidates,
                            const std::function<bool(std::size_t, const GridPrediction&)>& fails);

 private:
  [[nodiscard]] GridPrediction from_longer_steps(int step) const;

  const detail::Process* process_;
  double dt_;
  std::map<int, GridPrediction> predictions_;
  std::map<int, Guide> guides_;
};

}  // namespace lockstep::inflation
