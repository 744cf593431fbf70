/// Bracketing and interpolation after More and Thuente (ACM TOMS 20, 286), with the approximate
/// Wolfe test of Hager and Zhang (SIAM J. Optim. 16, 170).
#include "optimize/line_search.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace lockstep::optimize {
namespace {

constexpr int kMaxTrials = 40;
/// The constant c1 of the Wolfe conditions: the value must fall by this fraction of the decrease
/// that the origin's slope predicts.
constexpr double kWolfeDecrease = 1e-4;
constexpr double kUnknown = std::numeric_limits<double>::quiet_NaN();

bool is_finite(const Trial& trial) {
  return std::isfinite(trial.value) && std::isfinite(trial.slope);
}

/// Returns the minimum of a cubic or quadratic interpolant of two trials, with `near` at 0 and
/// `far` at 1, or NaN if the interpolant has none.
double interpolated_minimum(const Trial& near, const Trial& far, double noise) {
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
  Bracket(const Trial& origin, const LineSearchOptions& options, bool is_noisy)
      : options_(options), origin_(origin), lower_(origin) {
    constexpr double kRounding = 4 * std::numeric_limits<double>::epsilon();
    options_.noise =
        is_noisy ? options.noise : std::min(options.noise, kRounding * std::abs(origin.value));
  }

  /// Returns whether a trial meets Armijo's condition, and is no higher than the lower end.
  [[nodiscard]] bool has_decreased(const Trial& trial) const {
    return is_below_origin(trial) && trial.value <= lower_.value + options_.noise;
  }

  [[nodiscard]] bool accepts(const Trial& trial) const {
    // Where the function is linear, nothing but a longer step would reach the bounds.
    const bool is_linear = trial.slope == trial.projection.origin_slope;
    const bool may_fall_short =
        options_.kind == LineSearch::backtracking && !is_within_noise(trial) && !is_linear;
    if (trial.projection.is_bent) {
      // The path's minimum may be a corner, where no slope is small. Any rising slope therefore
      // passes, and a falling one is compared over the variables that still move.
      const bool has_flattened =
          trial.slope >= options_.wolfe_curvature * trial.projection.origin_slope;
      return trial.slope >= 0 ? is_below_origin(trial)
                              : has_decreased(trial) && (has_flattened || may_fall_short);
    }
    const bool meets_curvature = std::abs(trial.slope) <= -options_.wolfe_curvature * origin_.slope;
    return has_decreased(trial) && (meets_curvature || (may_fall_short && trial.slope < 0));
  }

  /// Returns whether, after two shortenings, a trial has the lower end's slope and yet no lower
  /// value. The values are then noisy.
  [[nodiscard]] bool is_contradicted_by(const Trial& trial) const {
    constexpr double kSameSlope = 0.1;
    return std::isfinite(older_width_) && !has_decreased(trial) &&
           std::abs(trial.slope / lower_.slope - 1) < kSameSlope;
  }

  /// Moves one end of the bracket to the trial. Returns the next step, or NaN if rounding leaves no
  /// room for one.
  double narrow(const Trial& trial) {
    const Trial before = lower_;
    (has_decreased(trial) && trial.slope < 0 ? lower_ : upper_) = trial;
    if (std::isinf(upper_.step)) {
      constexpr double kMinGrowth = 2;
      constexpr double kMaxGrowth = 10;
      const double fraction = interpolated_minimum(before, lower_, options_.noise);
      return std::lerp(before.step, lower_.step,
                       fraction > 1 ? std::clamp(fraction, kMinGrowth, kMaxGrowth) : kMaxGrowth);
    }
    const double step = std::lerp(lower_.step, upper_.step, inner_fraction());
    return step > lower_.step && step < upper_.step ? step : kUnknown;
  }

 private:
  [[nodiscard]] bool is_within_noise(const Trial& trial) const {
    return std::abs(trial.value - origin_.value) <= options_.noise;
  }

  /// Returns whether a trial meets Armijo's condition, as far as the value's noise lets one tell.
  /// On a bent path the condition applies to the chord, whose end slopes stand in for noisy values.
  [[nodiscard]] bool is_below_origin(const Trial& trial) const {
    const double rise = trial.value - origin_.value;
    if (const Projection& path = trial.projection; path.is_bent) {
      const bool decreased = is_within_noise(trial)
                                 ? path.trial_chord <= -options_.wolfe_curvature * path.origin_chord
                                 : rise <= kWolfeDecrease * path.origin_chord;
      return is_finite(trial) && path.origin_chord < 0 && decreased;
    }
    const bool decreased = rise < 0 && rise <= kWolfeDecrease * trial.step * origin_.slope;
    return is_finite(trial) && (decreased || is_within_noise(trial));
  }

  /// Returns the next trial's position, as a fraction of the bracket's width.
  double inner_fraction() {
    constexpr double kRetreat = 0.1;
    constexpr double kMargin = 1e-3;
    // A bracket that shrinks less than this in two trials is bisected.
    constexpr double kMinShrinking = 0.66;
    const double width = upper_.step - lower_.step;
    const bool shrinks_slowly = width > kMinShrinking * older_width_;
    older_width_ = last_width_;
    last_width_ = width;
    if (!is_finite(upper_)) {
      return lower_.step == 0 ? kRetreat : 0.5;
    }
    const double fraction = interpolated_minimum(lower_, upper_, options_.noise);
    if (shrinks_slowly || !(fraction < 1)) {
      return 0.5;
    }
    // Backtracking would accept a step however short.
    return std::clamp(fraction, options_.kind == LineSearch::backtracking ? kRetreat : kMargin,
                      1 - kMargin);
  }

  LineSearchOptions options_;
  Trial origin_;
  Trial lower_;
  Trial upper_{.step = HUGE_VAL};
  double last_width_ = HUGE_VAL;
  double older_width_ = HUGE_VAL;
};

}  // namespace

LineSearchResult search_line(const Trial& origin, double first_step,
                             const LineSearchOptions& options,
                             const std::function<Trial(double step)>& probe) {
  bool is_noisy = options.is_noisy;
  Bracket bracket(origin, options, is_noisy);
  Trial lowest = origin;
  Trial trial = origin;
  double step = first_step;
  for (int count = 0; count < kMaxTrials && std::isfinite(step); ++count) {
    trial = probe(step);
    if (bracket.accepts(trial)) {
      return {trial, true, is_noisy};
    }
    if (is_finite(trial) && trial.value < lowest.value) {
      lowest = trial;
    }
    if (!is_noisy && bracket.is_contradicted_by(trial) &&
        std::abs(trial.value - origin.value) <= options.noise) {
      is_noisy = true;
      bracket = Bracket(origin, options, is_noisy);
      step = first_step;
    } else {
      step = bracket.narrow(trial);
    }
  }
  const bool is_evaluated = lowest.step == 0 || lowest.step == trial.step;
  return {is_evaluated ? lowest : probe(lowest.step), false, is_noisy};
}

}  // namespace lockstep::optimize
