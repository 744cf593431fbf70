/// The line search, which chooses a step length from the function's values and slopes along a
/// direction.
#pragma once

#include <functional>
#include <limits>

#include "lockstep/optimize/settings.hpp"

namespace lockstep::optimize {

/// How bounds and an L1 term have shaped the path to a trial. They stop some of the variables, so
/// the path is a chain of straight pieces, and the slope jumps from each piece to the next.
struct Projection {
  /// Whether some variable has stopped.
  bool is_bent = false;
  /// The part of the origin's slope that is due to the variables that have not stopped. It is NaN
  /// if there are neither bounds nor weights.
  double origin_slope = std::numeric_limits<double>::quiet_NaN();
  /// The products of the chord, from the origin to the trial, with the gradients at its two ends.
  double origin_chord = 0;
  double trial_chord = 0;
};

/// The function's value and directional derivative at one step length.
struct Trial {
  double step;
  double value;
  double slope;
  Projection projection{};
};

struct LineSearchOptions {
  LineSearch kind;
  /// The constant c2 of the Wolfe conditions: the slope's magnitude must fall to this fraction of
  /// the origin's.
  double wolfe_curvature;
  /// Values that differ by no more than this may differ by rounding alone.
  double noise;
  /// Whether the values have proved that noisy. Until then, only values within a double's rounding
  /// error count as equal.
  bool is_noisy;
};

struct LineSearchResult {
  /// The accepted trial, or else the lowest one, which may be the origin. Unless it is the origin,
  /// it was the last to be probed.
  Trial trial;
  bool passed;
  bool is_noisy;
};

/// Searches from `origin`, which has step 0 and a negative slope. `probe` evaluates a step.
LineSearchResult search_line(const Trial& origin, double first_step,
                             const LineSearchOptions& options,
                             const std::function<Trial(double step)>& probe);

}  // namespace lockstep::optimize
