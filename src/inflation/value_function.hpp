/// The log of the weight that a history can expect from where it is, and one step's ideal kernel.
#pragma once

#include <span>
#include <vector>

namespace lockstep::inflation {

struct Gaussian {
  double mean;
  double spread;
};

/// A part of a kernel, narrow enough that its log is nearly straight there.
struct Piece {
  int cell;
  double start;
  double end;
  double chance;
  double mean;
  double variance;
  double log_density;  ///< The kernel's, at the mean.
  double slope;        ///< The value function's first and second derivatives there.
  double curvature;
};

/// V(y), as parabolas between nodes. Each takes the milder of its two neighbours' curvatures, so it
/// doesn't overshoot at a kink, where one family of histories takes over from another.
class ValueFunction {
 public:
  /// It goes on past the nodes for their span again, but not below `wall`, where it is -infinity.
  ValueFunction(std::span<const double> nodes, std::span<const double> values, double wall);

  [[nodiscard]] int cells() const { return static_cast<int>(cells_.size()); }

  /// Returns the log of the integral of exp(V) against the Gaussian. `pieces` gets the normalised
  /// product, wherever it is within exp(-`depth`) of its highest point: every mode, however far.
  double integrate(Gaussian step, double depth, std::vector<Piece>& pieces) const;

 private:
  /// V = value + slope t + curvature t^2 / 2, at t past the start.
  struct Cell {
    double start;
    double width;
    double value;
    double slope;
    double curvature;
  };

  /// The log of the product with a Gaussian in a cell, up to a constant.
  struct Parabola;

  void add_cover(int first, int end);
  [[nodiscard]] double highest(Gaussian step, std::size_t block) const;
  void add_pieces(int cell, Gaussian step, double top, double depth,
                  std::vector<Piece>& pieces) const;

  std::vector<Cell> cells_;
  /// A straight line above each block of cells, to rule most of them out at once.
  std::vector<Cell> covers_;
};

}  // namespace lockstep::inflation
