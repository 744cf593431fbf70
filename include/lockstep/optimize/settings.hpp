/// A minimiser's method, line search and stopping criteria, and the status that it reports.
#pragma once

#include <cstdint>
#include <string>

#include "lockstep/io/parameters.hpp"

namespace lockstep::optimize {

/// The rule for the search direction: L-BFGS, or conjugate gradients with one of three formulas for
/// beta.
enum class Method : std::uint8_t {
  lbfgs,
  fletcher_reeves,
  polak_ribiere,  ///< A negative beta is replaced by zero.
  hager_zhang
};

/// The rule for the step length along a search direction.
enum class LineSearch : std::uint8_t {
  /// Meets the strong Wolfe conditions, or the approximate ones where rounding hides the decrease.
  wolfe,
  /// Shortens a trial step until the value has fallen enough (Armijo's condition) and is not rising
  /// steeply.
  backtracking
};

struct Settings {
  static constexpr int kMaxHistory = 32;
  static constexpr int kLongestWindow = 1000;

  Method method = Method::lbfgs;
  LineSearch line_search = LineSearch::wolfe;
  /// The number of correction pairs (s, y) that L-BFGS keeps.
  int history = 10;
  /// The largest relative rounding error of the function's value. Zero selects 1e-6 for floats and
  /// 1e-12 for doubles.
  double value_noise = 0;

  /// The run stops once the gradient's Euclidean norm is at most this tolerance.
  double gradient_tolerance = 1e-5;
  /// The run stops once the last `window` iterations have lowered the value by less than
  /// `decrease_tolerance` times its magnitude. A window of 0 turns this criterion off.
  int window = 0;
  double decrease_tolerance = 0;
  /// The limit on the number of iterations.
  std::uint64_t iterations = 10'000;
  /// The limit on the number of evaluations, or 0 for none. An iteration is always finished, so the
  /// count may end above the limit.
  std::uint64_t evaluations = 0;

  /// Returns whether the values at the two ends of a window meet `decrease_tolerance`.
  [[nodiscard]] bool has_levelled(double before, double now) const;

  /// Returns the number of vectors that a minimiser with these settings holds, if it has neither
  /// bounds nor an L1 term.
  [[nodiscard]] int vectors() const { return method == Method::lbfgs ? 3 + 2 * history : 5; }
};

/// The reason why a run stopped.
enum class Stop : std::uint8_t {
  none,
  gradient,
  decrease,
  iterations,
  evaluations,
  callback,
  /// The line search failed along the steepest descent too. The point is the lowest that was tried.
  line_search,
  /// For many iterations, rounding has kept the value and the gradient from new lows.
  stalled,
  /// The value or the gradient at the start is NaN or infinite.
  not_finite
};

/// The state of a run at its current point. The counts cover all calls of `run` since the last
/// reset.
struct Status {
  Stop stop = Stop::none;
  /// The function's value, plus the L1 term if there is one.
  double value = 0;
  /// With bounds or an L1 term, this is the norm of the pseudo-gradient, which is the subgradient
  /// of least norm. It vanishes at a constrained minimum.
  double gradient_norm = 0;
  std::uint64_t iterations = 0;
  std::uint64_t evaluations = 0;
  std::uint64_t restarts = 0;
};

/// Returns the enumerator's name.
std::string to_string(Stop stop);

/// Declares each setting as a parameter.
io::Parameters parameters_of(Settings& settings);

/// These bind a method or a line search to an application's parameter.
io::Binding bind(Method& method);
io::Binding bind(LineSearch& line_search);

}  // namespace lockstep::optimize
