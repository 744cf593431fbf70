/// Chooses a step along a line, from values and slopes alone.
#pragma once

#include <functional>

#include "lockstep/optimize/settings.hpp"

namespace lockstep::optimize {

struct Trial {
  double step;
  double value;
  double slope;
};

struct SearchRules {
  LineSearch kind;
  /// The Wolfe test wants the slope's size down to this part of the origin's.
  double flatness;
  /// Differences of value up to this may say nothing.
  double noise;
  /// Until values have proved that rough, only those within a double's rounding count as equal.
  bool is_rough;
};

struct SearchOutcome {
  /// If none passed, the lowest point, which may be the origin. Any other is the last probed.
  Trial trial;
  bool passed;
  bool is_rough;
};

/// `origin` has step 0 and a negative slope.
SearchOutcome search_line(const Trial& origin, double first_step, const SearchRules& rules,
                          const std::function<Trial(double step)>& probe);

}  // namespace lockstep::optimize
