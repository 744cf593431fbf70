/// Bracketing and interpolation after More and Thuente (ACM TOMS 20, 286), with the approximate
/// Wolfe test of Hager and Zhang (SIAM J. Optim. 16, 170).
#include "optimize/line_search.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace lockstep::optimize {
namespace {

constexpr int kMaxTrials = 40;
/// Armijo's test wants this part of the decrease that the origin's slope predicts.
constexpr double kMinDecrease = 1e-4;
constexpr double kUnknown = std::numeric_limits<double>::quiet_NaN();

bool is_finite(const Trial& trial) {
  return std::isfinite(trial.value) && std::isfinite(trial.slope);
}

/// Where a model through two trials has its minimum, with `near` at 0 and `far` at 1. NaN if it
/// has none.
double model_minimum(const Trial& near, const Trial& far, double noise) {
  const double width = far.step - near.step;
  const double first = near.slope * width;
  const double last = far.slope * width;
  const double rise = far.value - near.value;
  if (std::abs(rise) <= noise) {
    return last > first ? first / (first - last) : kUnknown;
  }
  const double square = 3 * rise - 2 * first - last;
  const double cube = first + last - 2 * rise;
  const double cubic = -first / (square + std::sqrt(square * square - 3 * cube * first));
  // Against a steep wall the cubic goes too far, and the parabola not far enough.
  const double parabola = first / (2 * (first - rise));
  if (rise > 0 && !(cubic < parabola)) {
    return std::isnan(cubic) ? parabola : (cubic + parabola) / 2;
  }
  return cubic > 0 ? cubic : kUnknown;
}

/// An interval that holds an acceptable step: the value falls from its lower end, and has risen or
/// is rising at its upper end, once there is one.
class Bracket {
 public:
  Bracket(const Trial& origin, const SearchRules& rules, bool is_rough)
      : rules_(rules), origin_(origin), lower_(origin) {
    constexpr double kRounding = 4 * std::numeric_limits<double>::epsilon();
    rules_.noise =
        is_rough ? rules.noise : std::min(rules.noise, kRounding * std::abs(origin.value));
  }

  /// Whether the value has fallen enough, as far as one can tell.
  [[nodiscard]] bool is_low(const Trial& trial) const {
    const double rise = trial.value - origin_.value;
    const bool decreased = rise < 0 && rise <= kMinDecrease * trial.step * origin_.slope;
    return is_finite(trial) && (decreased || is_hidden(trial)) &&
           trial.value <= lower_.value + rules_.noise;
  }

  [[nodiscard]] bool accepts(const Trial& trial) const {
    const bool is_flat = std::abs(trial.slope) <= -rules_.flatness * origin_.slope;
    const bool may_fall_short = rules_.kind == LineSearch::backtracking && !is_hidden(trial);
    return is_low(trial) && (is_flat || (may_fall_short && trial.slope < 0));
  }

  /// Whether, after two shortenings, a trial has the lower end's slope and yet isn't lower.
  [[nodiscard]] bool is_contradicted_by(const Trial& trial) const {
    constexpr double kSameSlope = 0.1;
    return std::isfinite(older_width_) && !is_low(trial) &&
           std::abs(trial.slope / lower_.slope - 1) < kSameSlope;
  }

  /// Returns the next step, or NaN if rounding leaves no room for one.
  double narrow(const Trial& trial) {
    const Trial before = lower_;
    (is_low(trial) && trial.slope < 0 ? lower_ : upper_) = trial;
    if (std::isinf(upper_.step)) {
      constexpr double kMinGrowth = 2;
      constexpr double kMaxGrowth = 10;
      const double place = model_minimum(before, lower_, rules_.noise);
      return std::lerp(before.step, lower_.step,
                       place > 1 ? std::clamp(place, kMinGrowth, kMaxGrowth) : kMaxGrowth);
    }
    const double step = std::lerp(lower_.step, upper_.step, inner_place());
    return step > lower_.step && step < upper_.step ? step : kUnknown;
  }

 private:
  [[nodiscard]] bool is_hidden(const Trial& trial) const {
    return std::abs(trial.value - origin_.value) <= rules_.noise;
  }

  double inner_place() {
    constexpr double kRetreat = 0.1;
    constexpr double kMargin = 1e-3;
    constexpr double kMinShrinking = 0.66;  // In two trials.
    const double width = upper_.step - lower_.step;
    const bool crawls = width > kMinShrinking * older_width_;
    older_width_ = last_width_;
    last_width_ = width;
    if (!is_finite(upper_)) {
      return lower_.step == 0 ? kRetreat : 0.5;
    }
    const double place = model_minimum(lower_, upper_, rules_.noise);
    if (crawls || !(place < 1)) {
      return 0.5;
    }
    // Backtracking would accept a step however short.
    return std::clamp(place, rules_.kind == LineSearch::backtracking ? kRetreat : kMargin,
                      1 - kMargin);
  }

  SearchRules rules_;
  Trial origin_;
  Trial lower_;
  Trial upper_{.step = HUGE_VAL};
  double last_width_ = HUGE_VAL;
  double older_width_ = HUGE_VAL;
};

}  // namespace

SearchOutcome search_line(const Trial& origin, double first_step, const SearchRules& rules,
                          const std::function<Trial(double step)>& probe) {
  bool is_rough = rules.is_rough;
  Bracket bracket(origin, rules, is_rough);
  Trial lowest = origin;
  Trial trial = origin;
  double step = first_step;
  for (int count = 0; count < kMaxTrials && std::isfinite(step); ++count) {
    trial = probe(step);
    if (bracket.accepts(trial)) {
      return {trial, true, is_rough};
    }
    if (is_finite(trial) && trial.value < lowest.value) {
      lowest = trial;
    }
    if (!is_rough && bracket.is_contradicted_by(trial) &&
        std::abs(trial.value - origin.value) <= rules.noise) {
      is_rough = true;
      bracket = Bracket(origin, rules, is_rough);
      step = first_step;
    } else {
      step = bracket.narrow(trial);
    }
  }
  const bool is_at_hand = lowest.step == 0 || lowest.step == trial.step;
  return {is_at_hand ? lowest : probe(lowest.step), false, is_rough};
}

}  // namespace lockstep::optimize
