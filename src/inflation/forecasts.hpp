/// Checks samples against the backward solve, which sees the histories that they miss.
#pragma once

#include <functional>
#include <map>
#include <span>
#include <vector>

#include "inflation/guide.hpp"
#include "inflation/reading.hpp"

namespace lockstep::inflation {

/// The grid's answer for one goal.
struct Expectation {
  Guide::Forecast forecast;
  Goal goal;
  /// How far the answer may be from the chain's, if it comes from one with longer steps.
  double log_weight_slack = 0;
  double mean_slack = 0;
  double variance_slack = 0;

  /// By more than the grid's own error, and this many of the reading's.
  [[nodiscard]] bool contradicts(const Reading& reading, double errors = 5) const;
};

/// Solves for each weighted, free goal once.
class Forecasts {
 public:
  /// The model must be one that can be guided.
  Forecasts(const detail::Process& process, double dt) : process_(&process), dt_(dt) {}

  /// Makes this guide's forecast the one for its step.
  void adopt(const Guide& guide);
  const Expectation& at(int step);
  /// Null unless `at` has solved for that very step.
  [[nodiscard]] const Guide* solved_guide(int step) const;

  /// Even weights don't show that no rare history outweighs them all, but the grid does. Once such
  /// histories lead, they keep their lead. Returns the first of the candidate records that `fails`,
  /// by bisection, or the number of steps if none does.
  std::size_t first_failing(std::span<const int> steps, const std::vector<std::size_t>& candidates,
                            const std::function<bool(std::size_t, const Expectation&)>& fails);

 private:
  [[nodiscard]] Expectation from_longer_steps(int step) const;

  const detail::Process* process_;
  double dt_;
  std::map<int, Expectation> expectations_;
  std::map<int, Guide> guides_;
};

}  // namespace lockstep::inflation
