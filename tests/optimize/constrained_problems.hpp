/// Problems with bounds or an L1 term, and a plain check of their optimality conditions.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "optimize/problems.hpp"

namespace lockstep::test {

struct Constrained {
  Function function;
  Numbers start;
  Limits limits;
};

/// A problem, with the minimum that SciPy finds and the evaluations that it needs.
struct Recorded {
  std::string name;
  Constrained problem;
  double minimum;
  int scipy_evaluations;
};

std::vector<Recorded> recorded_problems();

/// Returns a small convex problem, in which each variable has bounds, a weight and a start of a
/// random kind. Some starts are a tiny distance from a bound. Floats hold all its numbers exactly.
Constrained random_problem(std::uint32_t seed);

/// Returns Rosenbrock's function with bounds and weights, some of which bind at once.
Constrained constrained_rosenbrock(std::size_t length);

/// Returns the distance from zero to the set of subgradients at x, which is zero where the
/// Karush-Kuhn-Tucker conditions hold.
double kkt_residual(const Constrained& problem, const Numbers& x);

/// A minimiser of a constrained problem, which counts the evaluations outside the bounds.
template <class Real>
struct ConstrainedDescent : Descent<Real> {
  ConstrainedDescent(const comm::Context& context, const Constrained& problem,
                     const optimize::Settings& settings, std::uint64_t grain = 512)
      : Descent<Real>(context, problem.start, settings, grain), problem(problem) {
    this->constrain(problem.limits);
  }

  optimize::Status solve(const Numbers& diagonal = {}) {
    const Limits& limits = problem.limits;
    const auto watched = [&](const Numbers& x, Numbers& gradient) {
      for (std::size_t k = 0; k < limits.lower.size(); ++k) {
        outside += x[k] >= Real(limits.lower[k]) && x[k] <= Real(limits.upper[k]) ? 0 : 1;
      }
      return problem.function(x, gradient);
    };
    return this->run(watched, diagonal);
  }

  Constrained problem;
  int outside = 0;
};

}  // namespace lockstep::test
