/// How a minimiser works, when it stops, and what it reports.
#pragma once

#include <cstdint>
#include <string>

#include "lockstep/io/parameters.hpp"

namespace lockstep::optimize {

enum class Method : std::uint8_t {
  lbfgs,
  fletcher_reeves,
  polak_ribiere,  ///< With beta kept from going negative.
  hager_zhang
};

enum class LineSearch : std::uint8_t {
  /// Strong Wolfe conditions, or the approximate ones where rounding hides the decrease.
  wolfe,
  /// From the last step, rescaled, shortens until the value falls enough and isn't rising steeply.
  backtracking
};

struct Settings {
  static constexpr int kMaxHistory = 32;
  static constexpr int kLongestWindow = 1000;

  Method method = Method::lbfgs;
  LineSearch line_search = LineSearch::wolfe;
  /// Pairs of vectors that L-BFGS keeps.
  int history = 10;
  /// The most that rounding may change the value, relative to it. 0: 1e-6 for floats, and 1e-12
  /// for doubles.
  double value_noise = 0;

  /// Stop once the gradient's Euclidean norm is at most this.
  double gradient_tolerance = 1e-5;
  /// Stop once this many iterations have lowered the value by under `decrease_tolerance` of its
  /// size. 0: never.
  int window = 0;
  double decrease_tolerance = 0;
  std::uint64_t iterations = 10'000;
  /// An iteration is always finished, so the count may end above this. 0: no limit.
  std::uint64_t evaluations = 0;

  /// The test of `decrease_tolerance`, for the values at the two ends of a window.
  [[nodiscard]] bool has_levelled(double before, double now) const;

  /// How many vectors a minimiser holds.
  [[nodiscard]] int vectors() const { return method == Method::lbfgs ? 3 + 2 * history : 5; }
};

enum class Stop : std::uint8_t {
  none,
  gradient,
  decrease,
  iterations,
  evaluations,
  callback,
  /// No step along the steepest descent passed the test. The point is the lowest that was tried.
  line_search,
  /// For many iterations, rounding has kept the value and the gradient from new lows.
  stalled,
  /// The value or the gradient at the start is NaN or infinite.
  not_finite
};

struct Status {
  Stop stop = Stop::none;
  double value = 0;
  double gradient_norm = 0;
  std::uint64_t iterations = 0;
  std::uint64_t evaluations = 0;
  std::uint64_t restarts = 0;
};

/// The enumerator's name.
std::string to_string(Stop stop);

/// For an application's parameters.
io::Binding bind(Method& method);
io::Binding bind(LineSearch& line_search);

}  // namespace lockstep::optimize
