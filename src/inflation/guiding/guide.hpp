/// Importance sampling of weighted histories. A guide is an approximate Doob h-transform of the
/// Euler chain, computed from its backward Kolmogorov equation with the weight as a Feynman-Kac
/// term.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "lockstep/inflation/kernels/process.hpp"

namespace lockstep::inflation {

/// The distribution of histories that a guide samples.
struct GuideTarget {
  int steps;
  bool is_weighted;           ///< Whether the model's weight is included.
  std::optional<double> end;  ///< The end point, if the histories are constrained.
};

/// The proposals for every step of a guided ensemble, and its reference path.
struct Guide {
  /// The results of the deterministic solution on the grid.
  struct GridSolution {
    double log_weight;  ///< The logarithm of the mean weight.
    double mean;        ///< The weighted mean after the last unconstrained step.
    double variance;
    /// The fraction of the weight that the guided histories would hardly ever reach. It is 1 if the
    /// grid found no solution.
    double missed_fraction;
    /// How much leaving out that fraction changes the mean and the variance.
    double mean_shift;
    double variance_shift;
  };

  /// The proposals for one step, on a uniform grid of starting points.
  struct Row {
    double origin;
    double spacing;
    bool is_truncated;
    std::array<detail::NoiseProposal<double>, detail::kProposalNodes> proposals;
  };

  GridSolution grid;
  std::vector<double> path;  ///< The weighted mean at the start, and after each step.
  std::vector<Row> rows;
  /// A guide of several components has no rows. For each step it has a linear proposal's table,
  /// followed by the logarithm of its factor's determinant. Its path is the first component's.
  std::vector<double> linear_proposals;
  /// For such a guide, whether the heaviest path runs into the cut-off.
  bool is_at_cutoff = false;

  [[nodiscard]] int steps() const { return static_cast<int>(path.size()) - 1; }

  /// Whether the weighted mean comes within about three standard deviations of the barrier.
  [[nodiscard]] bool reaches_barrier(double barrier) const;

  /// The guide as a run file stores it. A resumed run must keep its guide, because its sums are
  /// relative to the path.
  [[nodiscard]] std::vector<double> serialized() const;
  /// Returns nothing if the numbers aren't those of a guide.
  static std::optional<Guide> deserialized(std::span<const double> numbers, int components);
};

/// Whether the model has no reflecting barrier.
bool can_be_guided(const detail::Process& process);

/// Solves the backward equation on a grid that covers all that a history could reach, so that it
/// finds the globally dominant histories. It then solves again on finer grids around the weight.
/// A model of several components gets `solve_linear_guide` instead.
Guide solve_guide(const detail::Process& process, double dt, const GuideTarget& target);

/// Finds the heaviest path of unconstrained histories, and the Gaussian fluctuations around it. Its
/// grid solution predicts no moments. It misses all the weight if that path isn't a single smooth
/// maximum inside the barriers.
Guide solve_linear_guide(const detail::Process& process, double dt, int steps);

}  // namespace lockstep::inflation
