/// The formulas of bounds and of the L1 term, for one variable at a time, on the host and the GPU.
///
/// The objective is f(x) + sum w |x|, within the bounds. Along a variable it is smooth except at
/// its breakpoints, which are the two bounds, and zero if w > 0. A step follows a direction until a
/// breakpoint stops the variable. That is the projection onto the box (Bertsekas, SIAM J. Control
/// Optim. 20, 221) and onto an orthant (Andrew and Gao, ICML 2007, 33).
///
/// A kernel here takes an element's index, and adds the element's terms to its `Totals`.
#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <limits>

#include "optimize/vectors/linear_combination.hpp"

namespace lockstep::optimize {

/// A variable's bounds and its weight in the L1 term.
template <class Real>
struct Variable {
  Real lower;
  Real upper;
  Real weight;

  [[nodiscard]] LOCKSTEP_HD bool is_breakpoint(Real x) const {
    return x == lower || x == upper || (x == 0 && weight > 0);
  }

  /// Returns the breakpoint that ends a move from x, which may be infinitely far.
  [[nodiscard]] LOCKSTEP_HD Real stop(Real x, Real direction) const {
    if (direction > 0) {
      return weight > 0 && x < 0 && upper > 0 ? 0 : upper;
    }
    return weight > 0 && x > 0 && lower < 0 ? 0 : lower;
  }

  /// Returns the L1 term's derivative during a move from x.
  [[nodiscard]] LOCKSTEP_HD Real l1_derivative(Real x, Real direction) const {
    return (x == 0 ? direction : x) > 0 ? weight : -weight;
  }

  /// Returns the subgradient of least magnitude, which is zero if no move from x would descend. A
  /// gradient that is NaN or infinite stays so.
  [[nodiscard]] LOCKSTEP_HD Real pseudo_gradient(Real x, Real gradient) const {
    const Real above = gradient + l1_derivative(x, 1);
    const Real below = gradient + l1_derivative(x, -1);
    if (above < 0 && x < upper) {
      return above;
    }
    return below > 0 && x > lower ? below : gradient * 0;
  }
};

/// The bounds and the weights of a rank's variables. Either may be absent.
template <class Real>
struct Variables {
  static constexpr Real kInfinity = std::numeric_limits<Real>::infinity();

  const Real* lower;
  const Real* upper;
  const Real* weights;

  LOCKSTEP_HD Variable<Real> operator[](std::int64_t k) const {
    Variable<Real> variable{-kInfinity, kInfinity, 0};
    if (lower != nullptr) {
      variable.lower = lower[k];
      variable.upper = upper[k];
    }
    if (weights != nullptr) {
      variable.weight = weights[k];
    }
    return variable;
  }
};

/// Multiplies by the power of two that scales the objective. The power need not fit in one double.
struct PowerOfTwo {
  double first;
  double second;

  LOCKSTEP_HD double operator()(double value) const { return value * first * second; }
};

/// Moves a point into the bounds.
template <class Real>
struct ClipKernel {
  using Totals = std::array<double, 0>;
  Variables<Real> variables;
  Real* x;

  LOCKSTEP_HD void operator()(std::int64_t k, Totals& /*totals*/) const {
    const Variable<Real> variable = variables[k];
    if (x[k] < variable.lower) {
      x[k] = variable.lower;
    } else if (x[k] > variable.upper) {
      x[k] = variable.upper;
    }
  }
};

/// Sets the trial point: x + step times the direction, but no variable passes a breakpoint.
template <class Real>
struct StepKernel {
  using Totals = std::array<double, 0>;
  Variables<Real> variables;
  const Real* x;
  const Real* direction;
  double step;
  Real* trial_x;

  LOCKSTEP_HD void operator()(std::int64_t k, Totals& /*totals*/) const {
    const Real stop = variables[k].stop(x[k], direction[k]);
    const auto moved = static_cast<Real>(std::fma(step, double{direction[k]}, double{x[k]}));
    const bool falls_short = direction[k] > 0 ? moved < stop : moved > stop;
    trial_x[k] = falls_short ? moved : stop;
  }
};

/// Sums what the line search needs to know about a trial point: see `Projection`.
template <class Real>
struct TrialKernel {
  static constexpr int kPenalty = 0;
  static constexpr int kSlope = 1;
  static constexpr int kOriginSlope = 2;
  static constexpr int kOriginChord = 3;
  static constexpr int kTrialChord = 4;
  static constexpr int kStopped = 5;
  using Totals = std::array<double, kStopped + 1>;

  Variables<Real> variables;
  PowerOfTwo scale;
  const Real* x;
  const Real* pseudo_gradient;
  const Real* direction;
  const Real* trial_x;
  const Real* trial_gradient;  ///< This is the gradient of f, and is not scaled.

  LOCKSTEP_HD void operator()(std::int64_t k, Totals& totals) const {
    const Variable<Real> variable = variables[k];
    const double moved = trial_x[k];
    totals[kPenalty] = std::fma(double{variable.weight}, std::abs(moved), totals[kPenalty]);
    // A gradient that is NaN or infinite spoils the slope, even if its variable is at rest.
    totals[kSlope] += double{trial_gradient[k]} * 0;
    const Real along = direction[k];
    if (along == 0) {
      return;
    }
    const double before = pseudo_gradient[k];
    const double after = scale(trial_gradient[k] + variable.l1_derivative(x[k], along));
    const double chord = moved - x[k];
    totals[kOriginChord] = std::fma(before, chord, totals[kOriginChord]);
    totals[kTrialChord] = std::fma(after, chord, totals[kTrialChord]);
    if (trial_x[k] == variable.stop(x[k], along)) {
      totals[kStopped] += 1;
    } else {
      totals[kOriginSlope] = std::fma(before, double{along}, totals[kOriginSlope]);
      totals[kSlope] = std::fma(after, double{along}, totals[kSlope]);
    }
  }
};

/// Makes a point the current one: sets f's gradient aside, and puts the scaled pseudo-gradient in
/// its place.
template <class Real>
struct AcceptKernel {
  static constexpr int kPenalty = 0;
  static constexpr int kSquaredNorm = 1;
  using Totals = std::array<double, kSquaredNorm + 1>;

  Variables<Real> variables;
  PowerOfTwo scale;
  const Real* x;
  Real* gradient;
  Real* smooth_gradient;

  LOCKSTEP_HD void operator()(std::int64_t k, Totals& totals) const {
    const Variable<Real> variable = variables[k];
    smooth_gradient[k] = gradient[k];
    const double pseudo = scale(variable.pseudo_gradient(x[k], gradient[k]));
    gradient[k] = static_cast<Real>(pseudo);
    totals[kPenalty] = std::fma(double{variable.weight}, std::abs(double{x[k]}), totals[kPenalty]);
    totals[kSquaredNorm] = std::fma(pseudo, pseudo, totals[kSquaredNorm]);
  }
};

/// Erases the last step of each variable that is at a breakpoint, where the pseudo-gradient jumps.
template <class Real>
struct RestrictStepKernel {
  using Totals = std::array<double, 0>;
  Variables<Real> variables;
  const Real* x;
  const Real* pseudo_gradient;
  Real* previous_x;
  Real* previous_pseudo_gradient;
  Real* direction;

  LOCKSTEP_HD void operator()(std::int64_t k, Totals& /*totals*/) const {
    if (variables[k].is_breakpoint(x[k])) {
      previous_x[k] = x[k];
      previous_pseudo_gradient[k] = pseudo_gradient[k];
      direction[k] = 0;
    }
  }
};

/// Lets a variable leave a breakpoint only downhill, and sums the direction's slope. The terms that
/// this drops are not negative, so a direction of descent stays one.
template <class Real>
struct RestrictDirectionKernel {
  using Totals = std::array<double, 1>;
  Variables<Real> variables;
  const Real* x;
  const Real* pseudo_gradient;
  Real* direction;

  LOCKSTEP_HD void operator()(std::int64_t k, Totals& totals) const {
    const double pseudo = pseudo_gradient[k];
    const double along = direction[k];
    const bool descends = (along > 0 && pseudo < 0) || (along < 0 && pseudo > 0);
    if (descends || !variables[k].is_breakpoint(x[k])) {
      totals[0] = std::fma(along, pseudo, totals[0]);
    } else {
      direction[k] = 0;
    }
  }
};

/// Calls a kernel for each element, and adds its totals to `sums`, in the order of a dot product.
template <class Kernel>
void sweep(exec::Cuda launcher, const Chunks& chunks, const Kernel& kernel,
           const reduce::Sums& sums);

}  // namespace lockstep::optimize
