/// Finds where an ensemble's weight lies, and the feedback that steers histories there.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "lockstep/inflation/kernels/process.hpp"

namespace lockstep::inflation {

struct Goal {
  int steps;
  bool weighs;  ///< Whether the model's weight counts.
  std::optional<double> end;
};

struct Guide {
  /// What the grid itself finds.
  struct Forecast {
    double log_weight;
    double mean;  ///< At the last free step.
    double variance;
    /// The share of the weight that the steered histories would hardly ever reach: 1 if the grid
    /// found no answer. And how much leaving it out changes the last mean and variance.
    double missed;
    double mean_shift;
    double variance_shift;
  };

  /// The table's points for one step.
  struct Row {
    double origin;
    double spacing;
    bool is_walled;
    std::array<detail::Steer<double>, detail::kSteerNodes> steers;
  };

  Forecast forecast;
  std::vector<double> path;  ///< The weighted mean at the start, and after each step.
  std::vector<Row> rows;

  /// Whether the weight comes within about three of its standard deviations of the wall.
  [[nodiscard]] bool meets_wall(double wall) const;

  /// For run files: sums are relative to the path, so a resumed run must keep its guide.
  [[nodiscard]] std::vector<double> flattened() const;
  /// None if the numbers aren't those of a guide.
  static std::optional<Guide> unflattened(std::span<const double> numbers);
};

/// One component, and no barrier but an absorbing one below.
bool can_be_guided(const detail::Process& process);

/// Solves the chain's backward equation on a grid over all that a history could reach, so the
/// optimum that it finds is the global one. Then again, on finer grids where the weight passes.
Guide solve_guide(const detail::Process& process, double dt, const Goal& goal);

}  // namespace lockstep::inflation
