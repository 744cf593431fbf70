/// The value function, which is the logarithm of the weight that a history can expect from its
/// position. The unguided step's Gaussian times its exponential is the optimal transition kernel.
#pragma once

#include <span>
#include <vector>

#include "inflation/guiding/weighted_distribution.hpp"

namespace lockstep::inflation {

struct Gaussian {
  double mean;
  double sigma;
};

/// A piece of a transition kernel, so narrow that its log-density is nearly linear.
struct KernelPiece {
  int cell;
  double start;
  double end;
  double probability;
  double mean;
  double variance;
  double log_density;  ///< The kernel's log-density at the mean.
  double slope;        ///< The value function's derivative at the mean.
  double curvature;    ///< Its second derivative there.
};

/// The value function V(y), as a parabola between each pair of nodes. The curvature is the minmod
/// of those at the two nodes, so V doesn't overshoot at a kink, where one family of histories takes
/// over from another.
class ValueFunction {
 public:
  /// V is extrapolated past the nodes by their whole span, but is -infinity outside `allowed`.
  ValueFunction(std::span<const double> nodes, std::span<const double> values, Interval allowed);

  [[nodiscard]] int cells() const { return static_cast<int>(cells_.size()); }

  /// Returns the logarithm of the integral of exp(V) against the Gaussian. `pieces` receives the
  /// normalised product wherever it is within a factor exp(-`depth`) of its maximum, which includes
  /// every mode, however distant.
  double integrate(Gaussian step, double depth, std::vector<KernelPiece>& pieces) const;

 private:
  /// In a cell, V = value + slope t + curvature t^2 / 2 at a distance t from its start.
  struct Cell {
    double start;
    double width;
    double value;
    double slope;
    double curvature;
  };

  /// The logarithm of exp(V) times a Gaussian within a cell, up to a constant.
  struct Parabola;

  void add_envelope(int first, int end);
  [[nodiscard]] double max_in_block(Gaussian step, std::size_t block) const;
  void add_pieces(int cell, Gaussian step, double log_max, double depth,
                  std::vector<KernelPiece>& pieces) const;

  std::vector<Cell> cells_;
  /// A linear upper bound on each block of cells, which rules out most blocks at once.
  std::vector<Cell> envelopes_;
};

}  // namespace lockstep::inflation
