/// Tests what the minimisers find with bounds and an L1 term. Each rank runs these tests alone.
#include <cmath>
#include <numeric>

#include "optimize/constrained_problems.hpp"
#include "support/catch.hpp"

namespace lockstep::test {
namespace {

using optimize::Settings;
using optimize::Status;
using optimize::Stop;

/// Returns the sum of curvature (x - centre)^2 / 2, with curvatures from 1 to 4.
Function separable(const Numbers& centre) {
  return [centre](const Numbers& x, Numbers& gradient) {
    double value = 0;
    for (std::size_t k = 0; k < x.size(); ++k) {
      gradient[k] = static_cast<double>(1 + k % 4) * (x[k] - centre[k]);
      value += gradient[k] * (x[k] - centre[k]) / 2;
    }
    return value;
  };
}

Function linear(const Numbers& costs) {
  return [costs](const Numbers& x, Numbers& gradient) {
    gradient = costs;
    return std::inner_product(x.begin(), x.end(), costs.begin(), 0.0);
  };
}

/// A preconditioner that adds to each element some of all the others.
void couple(Numbers& vector) {
  const double sum = std::accumulate(vector.begin(), vector.end(), 0.0);
  for (double& element : vector) {
    element = (element + 2 * sum) / 16;
  }
}

TEST_CASE("constrained problems are solved in about as many evaluations as SciPy's", "[optimize]") {
  const comm::Context context = alone(1);
  const std::vector<Recorded> problems = recorded_problems();
  for (const Settings& settings : own_variants()) {
    CAPTURE(settings.method, settings.line_search);
    double log_ratio = 0;
    for (const Recorded& recorded : problems) {
      CAPTURE(recorded.name);
      ConstrainedDescent<double> descent(context, recorded.problem, settings);
      const Status status = descent.solve();
      CHECK(status.stop == Stop::gradient);
      CHECK(descent.outside == 0);
      check_near(status.value, recorded.minimum, 1e-7);
      check_near(kkt_residual(recorded.problem, descent.x()), status.gradient_norm, 1e-18);
      log_ratio += std::log(static_cast<double>(status.evaluations) / recorded.scipy_evaluations);
    }
    const double ratio = std::exp(log_ratio / static_cast<double>(problems.size()));
    const double for_conjugate = settings.line_search == optimize::LineSearch::wolfe ? 2 : 3;
    CHECK(ratio < (settings.method == optimize::Method::lbfgs ? 1.1 : for_conjugate));
  }
}

TEST_CASE("L-BFGS meets the optimality conditions long after the value has settled", "[optimize]") {
  const comm::Context context = alone(1);
  for (const Recorded& recorded : recorded_problems()) {
    CAPTURE(recorded.name);
    ConstrainedDescent<double> descent(context, recorded.problem, {.gradient_tolerance = 1e-10});
    CHECK(descent.solve().stop == Stop::gradient);
    CHECK(kkt_residual(recorded.problem, descent.x()) <= 1e-10);
  }
}

template <class Real>
void check_random_problem(const comm::Context& context, const Settings& settings,
                          std::uint32_t seed) {
  const Constrained problem = random_problem(seed);
  ConstrainedDescent<Real> descent(context, problem, settings);
  const Status status = descent.solve();
  CHECK(status.stop == Stop::gradient);
  CHECK(descent.outside == 0);
  // A float's gradient is rounded before the weight is added.
  CHECK(kkt_residual(problem, descent.x()) <= 1.01 * settings.gradient_tolerance);

  Numbers gradient(problem.start.size());
  const Numbers x = descent.x();
  double value = problem.function(x, gradient);
  for (std::size_t k = 0; k < x.size(); ++k) {
    value += problem.limits.weights[k] * std::abs(x[k]);
    gradient[k] = static_cast<Real>(gradient[k]);
  }
  check_near(status.value / value, 1, 1e-14);
  CHECK(descent.gradient() == gradient);
}

TEST_CASE("any mixture of bounds, weights and starts ends at the minimum", "[optimize]") {
  const comm::Context context = alone(1);
  for (Settings settings : own_variants()) {
    for (std::uint32_t seed = 0; seed < 25; ++seed) {
      CAPTURE(settings.method, settings.line_search, seed);
      settings.gradient_tolerance = 1e-9;
      check_random_problem<double>(context, settings, seed);
      settings.gradient_tolerance = 1e-4;
      check_random_problem<float>(context, settings, seed);
    }
  }
}

TEST_CASE("a preconditioner that couples the variables still leads to the minimum", "[optimize]") {
  const comm::Context context = alone(1);
  for (Settings settings : own_variants()) {
    settings.gradient_tolerance = 1e-7;
    for (std::uint32_t seed = 0; seed < 25; ++seed) {
      CAPTURE(settings.method, settings.line_search, seed);
      const Constrained problem = random_problem(seed);
      ConstrainedDescent<double> descent(context, problem, settings);
      descent.precondition = couple;
      CHECK(descent.solve().stop == Stop::gradient);
      CHECK(descent.outside == 0);
      CHECK(kkt_residual(problem, descent.x()) <= 1e-7);
    }
  }
}

TEST_CASE("a preconditioned path that turns uphill at once gives way to the gradient's",
          "[optimize]") {
  const comm::Context context = alone(1);
  // The first variable stops at once, and the preconditioner sends the second the wrong way.
  const Constrained problem{separable({-10, 1.5}), {1e-300, 1}, {{0, 0}, {2, 2}}};
  for (const Settings& settings : own_variants()) {
    CAPTURE(settings.method, settings.line_search);
    ConstrainedDescent<double> descent(context, problem, settings);
    descent.precondition = couple;
    CHECK(descent.solve().stop == Stop::gradient);
    CHECK(descent.x()[0] == 0);
    check_near(descent.x()[1], 1.5, 1e-5);
  }
}

template <class Real>
void check_soft_thresholding(const comm::Context& context, const Settings& settings) {
  constexpr std::size_t kSize = 1100;
  Numbers centre(kSize);
  for (std::size_t k = 0; k < kSize; ++k) {
    centre[k] = static_cast<double>(k % 37) / 8 - 2.3;
  }
  const Limits limits{Numbers(kSize, -1), Numbers(kSize, 1.5), Numbers(kSize, 0.75)};
  ConstrainedDescent<Real> descent(context, {separable(centre), Numbers(kSize, 3), limits},
                                   settings);
  CHECK(descent.solve().stop == Stop::gradient);
  const Numbers x = descent.x();
  Numbers expected;
  int inexact = 0;
  for (std::size_t k = 0; k < kSize; ++k) {
    const double shrunk =
        std::max(std::abs(centre[k]) - 0.75 / static_cast<double>(1 + k % 4), 0.0);
    const double best =
        expected.emplace_back(std::clamp(std::copysign(shrunk, centre[k]), -1., 1.5));
    inexact += (best == 0 || best == -1 || best == 1.5) && x[k] != best ? 1 : 0;
  }
  CHECK(inexact == 0);
  CHECK(largest_difference(x, expected) <= settings.gradient_tolerance);
}

TEST_CASE("a separable quadratic is soft-thresholded and clipped", "[optimize][kernels]") {
  const comm::Context context = alone(2);
  for (Settings settings : own_variants()) {
    CAPTURE(settings.method, settings.line_search);
    settings.gradient_tolerance = 1e-9;
    check_soft_thresholding<double>(context, settings);
    settings.gradient_tolerance = 1e-4;
    check_soft_thresholding<float>(context, settings);
  }
}

TEST_CASE("a linear function ends in its corner, however far that is", "[optimize]") {
  const comm::Context context = alone(1);
  const Constrained problem{linear({3, -1e-3, 0.5, -2, 0}),
                            {0, 0, 7, 7, 0.25},
                            {Numbers(5, -1e6), Numbers(5, 1e4), {0, 0, 1, 1, 0}}};
  for (const Settings& settings : own_variants()) {
    CAPTURE(settings.method, settings.line_search);
    ConstrainedDescent<double> descent(context, problem, settings);
    const Status status = descent.solve();
    CHECK(status.stop == Stop::gradient);
    CHECK(status.evaluations < 20);
    CHECK(descent.x() == Numbers{-1e6, 1e4, 0, 1e4, 0.25});
  }
}

TEST_CASE("a start that is the solution takes one evaluation", "[optimize]") {
  const comm::Context context = alone(1);
  const Function function = separable({2, -2, 0.125});
  const auto check = [&](const Numbers& start, const Limits& limits, const Numbers& expected) {
    ConstrainedDescent<float> descent(context, {function, start, limits},
                                      {.gradient_tolerance = 0});
    const Status status = descent.solve();
    CHECK(status.stop == Stop::gradient);
    CHECK(status.evaluations == 1);
    CHECK(descent.x() == expected);
  };
  check({0, 0, 0}, {{5, -7, 0}, {5, -7, 0}}, {5, -7, 0});
  check({HUGE_VAL, -9, 0.125}, {{-1, -1, -1}, {1, 1, 1}}, {1, -1, 0.125});
  check({1, 0, 0}, {.weights = {1, 4, 1}}, {1, 0, 0});
}

TEST_CASE("infinite bounds and zero weights change no bit", "[optimize]") {
  const comm::Context context = alone(1);
  constexpr std::size_t kSize = 600;
  const Limits none{Numbers(kSize, -HUGE_VAL), Numbers(kSize, HUGE_VAL), Numbers(kSize)};
  for (Settings settings : own_variants()) {
    settings.iterations = 15;
    for (const Numbers& diagonal : {Numbers{}, Numbers(kSize, 0.003)}) {
      CAPTURE(settings.method, settings.line_search, diagonal.size());
      Descent<float> plain(context, rosenbrock_start(kSize), settings, 512);
      ConstrainedDescent<float> descent(context, {rosenbrock, rosenbrock_start(kSize), none},
                                        settings);
      CHECK(descent.solve(diagonal).gradient_norm == plain.run(rosenbrock, diagonal).gradient_norm);
      CHECK(descent.x() == plain.x());
    }
  }
}

TEST_CASE("a constrained function may have any scale", "[optimize]") {
  const comm::Context context = alone(1);
  const auto descend = [&](int power) {
    Constrained problem = constrained_rosenbrock(10);
    problem.function = scaled_rosenbrock(power);
    for (double& weight : problem.limits.weights) {
      weight = std::ldexp(weight, power);
    }
    ConstrainedDescent<double> descent(context, problem,
                                       {.gradient_tolerance = std::ldexp(1e-6, power)});
    CHECK(descent.solve().stop == Stop::gradient);
    Numbers gradient(10);
    problem.function(descent.x(), gradient);
    CHECK(descent.gradient() == gradient);
    return descent.x();
  };
  const Numbers expected = descend(0);
  for (const int power : {-801, 900}) {
    CAPTURE(power);
    CHECK(descend(power) == expected);
  }
}

TEST_CASE("a bound where the gradient is infinite shortens the step", "[optimize]") {
  const comm::Context context = alone(1);
  // The sum of x log x + 3 k x, whose minimum is at exp(-1 - 3 k).
  const Function entropy = [](const Numbers& x, Numbers& gradient) {
    double value = 0;
    for (std::size_t k = 0; k < x.size(); ++k) {
      gradient[k] = std::log(x[k]) + 1 + 3 * static_cast<double>(k);
      value += x[k] > 0 ? x[k] * (gradient[k] - 1) : 0;
    }
    return value;
  };
  const Limits box{Numbers(3, 0), Numbers(3, 0.25)};
  ConstrainedDescent<double> descent(context, {entropy, Numbers(3, 1), box}, {});
  CHECK(descent.solve().stop == Stop::gradient);
  CHECK(largest_difference(descent.x(), Numbers{0.25, std::exp(-4), std::exp(-7)}) < 1e-6);

  ConstrainedDescent<double> at_bound(context, {entropy, {1, 1, -1}, box}, {});
  CHECK(at_bound.solve().stop == Stop::not_finite);
}

}  // namespace
}  // namespace lockstep::test
