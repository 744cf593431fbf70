/// The distribution of an ensemble's weight on a grid, as the guide's forward sweep propagates it.
#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

namespace lockstep::inflation {

/// An interval of the first component, which is empty at first.
struct Interval {
  double low = HUGE_VAL;
  double high = -HUGE_VAL;

  void include(double from, double to) {
    low = std::min(low, from);
    high = std::max(high, to);
  }
  [[nodiscard]] double width() const { return high - low; }
};

/// An amount of weight, with the mean and the variance of its position.
struct WeightedMoments {
  double mass = 0;
  double mean = 0;
  double variance = 0;

  void add(const WeightedMoments& more) {
    if (more.mass > 0) {
      mass += more.mass;
      const double fraction = more.mass / mass;
      const double offset = more.mean - mean;
      mean += fraction * offset;
      variance += fraction * (more.variance - variance + (1 - fraction) * offset * offset);
    }
  }
};

/// The weighted distribution at one step. Each cell keeps its own mean and variance, which avoids
/// numerical diffusion.
struct WeightedDistribution {
  std::vector<WeightedMoments> cells;
  /// The part of each cell's mass that the proposals cover.
  std::vector<double> covered;
  Interval support;

  [[nodiscard]] WeightedMoments total(bool only_covered = false) const {
    WeightedMoments sum;
    for (std::size_t i = 0; i < cells.size(); ++i) {
      sum.add({only_covered ? covered[i] : cells[i].mass, cells[i].mean, cells[i].variance});
    }
    return sum;
  }
};

}  // namespace lockstep::inflation
