/// The heaviest path of weighted histories, by differential dynamic programming (Mayne, 1966).
///
/// A path is given by its noises u, and its action is the log-weight less the sum of u^2 / 2. The
/// same recursion gives the Gaussian fluctuations around a maximum, as a feedback law for each
/// step.
#pragma once

#include <array>
#include <functional>
#include <vector>

#include "lockstep/inflation/kernels/process.hpp"

namespace lockstep::inflation {

using Matrix = std::array<detail::Point, kMaxComponents>;

struct NoisyPath {
  std::vector<detail::Point> states;  ///< The start, and the state after each step.
  std::vector<detail::Point> noises;
  /// This is -infinity for a path that isn't finite.
  double action = 0;
};

/// The optimal noise of a step, to first order in the deviation d from the path: it changes by
/// shift + gain d. Its covariance is factor times its transpose.
struct Feedback {
  detail::Point shift;
  Matrix gain;
  Matrix factor;
  double log_determinant;
};

struct Saddle {
  NoisyPath path;
  std::vector<Feedback> feedback;
  /// Whether the search has converged to a point at which the action is strictly concave.
  bool is_maximum = false;
};

class SaddleSearch {
 public:
  /// The weight's rate is capped at `max_rate`. Barriers are ignored.
  SaddleSearch(const detail::Process& process, double dt, double max_rate = HUGE_VAL)
      : process_(&process), dt_(dt), max_rate_(max_rate) {}

  /// Gives a step's noise, from its number, its start, and the mean and the sigmas of its end.
  using Control = std::function<detail::Point(
      int step, const detail::Point& x, const detail::Point& mean, const detail::Point& sigmas)>;
  [[nodiscard]] NoisyPath follow(int steps, const Control& control) const;

  /// Climbs from a path to a nearby maximum.
  [[nodiscard]] Saddle climb(NoisyPath path) const;

 private:
  struct Expansion;
  struct Sweep;

  [[nodiscard]] detail::Coefficients per_step(const detail::Point& x) const;
  [[nodiscard]] Expansion expand(const detail::Point& x, const detail::Point& noise,
                                 const detail::Point& costate) const;
  [[nodiscard]] Sweep sweep_backward(const NoisyPath& path) const;

  const detail::Process* process_;
  double dt_;
  double max_rate_;
};

}  // namespace lockstep::inflation
