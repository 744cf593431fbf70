/// Tests what the minimisers find, and when they stop. Each rank runs these tests alone.
#include "optimize/problems.hpp"

#include <limits>
#include <utility>

#include "lockstep/error.hpp"
#include "support/catch.hpp"

namespace lockstep::test {
namespace {

using optimize::LineSearch;
using optimize::Method;
using optimize::Settings;
using optimize::Status;
using optimize::Stop;

/// `level` plus the sum of (i + 1) (x_i - centre)^2.
Function bowl(double centre, double level = 0) {
  return [=](const Numbers& x, Numbers& gradient) {
    double value = level;
    for (std::size_t i = 0; i < x.size(); ++i) {
      gradient[i] = 2 * static_cast<double>(i + 1) * (x[i] - centre);
      value += gradient[i] * (x[i] - centre) / 2;
    }
    return value;
  };
}

void check_all_near(const Numbers& x, double expected, double tolerance) {
  for (const double element : x) {
    check_near(element, expected, tolerance);
  }
}

TEST_CASE("standard problems are solved in about as many evaluations as SciPy's", "[optimize]") {
  const comm::Context context = alone();
  for (const Settings& settings : own_variants()) {
    const bool is_lbfgs = settings.method == Method::lbfgs;
    double log_ratio = 0;
    for (const Standard& problem : standard_problems()) {
      CAPTURE(problem.name, settings.method, settings.line_search);
      const Status status = Descent<double>(context, problem.start, settings).run(problem.function);
      CHECK(status.stop == Stop::gradient);
      check_near(status.value, status.value < 1 ? 0 : problem.minimum, 1e-7);
      log_ratio += std::log(static_cast<double>(status.evaluations) /
                            (is_lbfgs ? problem.scipy_lbfgs : problem.scipy_cg));
    }
    const double ratio = std::exp(log_ratio / static_cast<double>(standard_problems().size()));
    CAPTURE(settings.method, settings.line_search);
    CHECK(ratio < (is_lbfgs || settings.line_search == LineSearch::wolfe ? 1.2 : 2));
  }
}

TEST_CASE("Rosenbrock's valley is followed to its minimum in both precisions", "[optimize]") {
  const comm::Context context = alone();
  for (Settings settings : own_variants()) {
    CAPTURE(settings.method, settings.line_search);
    Descent<double> in_double(context, {-1.2, 1}, settings);
    CHECK(in_double.run(rosenbrock).stop == Stop::gradient);
    check_all_near(in_double.x(), 1, 1e-4);

    settings.gradient_tolerance = 1e-3;
    Descent<float> in_single(context, {-1.2, 1}, settings);
    CHECK(in_single.run(rosenbrock).stop == Stop::gradient);
    check_all_near(in_single.x(), 1, 1e-2);
  }
}

TEST_CASE("a quadratic shifted by -1e6 is solved past where its value stops changing",
          "[optimize]") {
  const comm::Context context = alone();
  for (Settings settings : own_variants()) {
    CAPTURE(settings.method, settings.line_search);
    settings.gradient_tolerance = 1e-9;  // The value is then within 1e-18, and rounds at 1e-10.
    Descent<double> descent(context, Numbers(12, 0), settings);
    CHECK(descent.run(bowl(3, -1e6)).stop == Stop::gradient);
    check_all_near(descent.x(), 3, 1e-9);

    settings.window = 2;
    settings.decrease_tolerance = 1e-12;
    const Status status = Descent<double>(context, Numbers(12, 0), settings).run(bowl(3, -1e6));
    check_near(status.value, -1e6, 1e-5);
  }
}

TEST_CASE("a large constant in the value lets no step go uphill", "[optimize]") {
  const comm::Context context = alone();
  const Function ripples = [](const Numbers& x, Numbers& gradient) {
    gradient[0] = 0.2 * x[0] - 1.8 * std::sin(6 * x[0]);
    return 0.3 * std::cos(6 * x[0]) + 0.1 * x[0] * x[0] - 1e6;
  };
  for (Settings settings : own_variants()) {
    settings.gradient_tolerance = 1e-4;
    for (int k = 0; k < 25; ++k) {
      CAPTURE(settings.method, settings.line_search, k);
      Descent<float> descent(context, {0.37 * k - 4}, settings);
      double last = HUGE_VAL;
      double worst = 0;
      descent.progress = [&](const Status& status) {
        worst = std::max(worst, status.value - std::exchange(last, status.value));
        return true;
      };
      CHECK(descent.run(ripples).stop == Stop::gradient);
      CHECK(worst < 1e-8);
    }
  }
}

TEST_CASE("slopes lead on where the value is as rough as a float's", "[optimize]") {
  const comm::Context context = alone();
  const Function rough = [](const Numbers& x, Numbers& gradient) {
    return bowl(3, 100)(x, gradient) + 2e-5 * std::sin(1e9 * (x[0] + 3 * x[5]));
  };
  for (Settings settings : own_variants()) {
    CAPTURE(settings.method, settings.line_search);
    settings.value_noise = 1e-6;
    settings.gradient_tolerance = 1e-8;
    CHECK(Descent<double>(context, Numbers(12, 0), settings).run(rough).stop == Stop::gradient);
  }
}

TEST_CASE("a tolerance that floats can't meet ends the run soon after they run out", "[optimize]") {
  const comm::Context context = alone();
  for (Settings settings : own_variants()) {
    settings.gradient_tolerance = 0;
    for (const double centre : {10.1, 13.7, 16.3}) {
      CAPTURE(settings.method, settings.line_search, centre);
      Descent<float> descent(context, Numbers(10, 0), settings);
      const Status status = descent.run(bowl(centre, 3));
      CHECK((status.stop == Stop::stalled || status.stop == Stop::line_search));
      CHECK(status.iterations < 150);
      check_all_near(descent.x(), centre, 1e-5);
    }
  }
}

TEST_CASE("a start near a minimum far from the origin moves", "[optimize]") {
  const comm::Context context = alone();
  for (const Settings& settings : own_variants()) {
    CAPTURE(settings.method, settings.line_search);
    Descent<double> descent(context, Numbers(4, 1e6 + 1e-3), settings);
    CHECK(descent.run(bowl(1e6)).stop == Stop::gradient);
    check_all_near(descent.x(), 1e6, 1e-5);

    // Here the first step, of length 1, is too short to change a float.
    Descent<float> coarse(context, {1e9 + 6400}, settings);
    coarse.run(bowl(1e9));
    check_all_near(coarse.x(), 1e9, 0);
  }
}

TEST_CASE("a start with no gradient has converged, and one with NaN is reported", "[optimize]") {
  const comm::Context context = alone();
  for (Settings settings : own_variants()) {
    settings.gradient_tolerance = 0;
    Descent<float> descent(context, Numbers(3, 0), settings);
    const Status status = descent.run(bowl(0));
    CHECK(status.stop == Stop::gradient);
    CHECK(status.value == 0);
    CHECK(status.evaluations == 1);
    CHECK(descent.x() == Numbers(3, 0));

    descent.minimizer.reset();
    CHECK(descent.run(bowl(std::numeric_limits<double>::quiet_NaN())).stop == Stop::not_finite);
    CHECK(descent.x() == Numbers(3, 0));
  }
}

TEST_CASE("after a failed line search, x, value and gradient are the best point's", "[optimize]") {
  const comm::Context context = alone();
  // The gradient is far too steep for the value, or points the wrong way.
  for (const double distortion : {1e6, -1.0}) {
    for (const Settings& settings : own_variants()) {
      CAPTURE(distortion, settings.method, settings.line_search);
      double lowest = HUGE_VAL;
      const Function liar = [&](const Numbers& x, Numbers& gradient) {
        const double value = bowl(0)(x, gradient);
        gradient = {distortion * 5, distortion * (7 + x[0])};
        lowest = std::min(lowest, value);
        return value;
      };
      Descent<double> descent(context, {5, 7}, settings);
      const Status status = descent.run(liar);
      CHECK(status.stop == Stop::line_search);
      CHECK(status.value == lowest);
      CHECK((status.value < 123) == (distortion > 0));
      Numbers gradient(2);
      CHECK(liar(descent.x(), gradient) == status.value);
      CHECK(descent.gradient() == gradient);
      check_near(status.gradient_norm / std::hypot(gradient[0], gradient[1]), 1, 1e-15);
    }
  }
}

TEST_CASE("a trial that is NaN or infinite shortens the step", "[optimize]") {
  const comm::Context context = alone();
  for (const double bad : {std::numeric_limits<double>::quiet_NaN(), HUGE_VAL, -HUGE_VAL}) {
    for (const bool spoils_value : {true, false}) {
      for (const Settings& settings : own_variants()) {
        CAPTURE(bad, spoils_value, settings.method, settings.line_search);
        int outside = 0;
        Descent<double> descent(context, {0.003}, settings);
        const Status status = descent.run([&](const Numbers& x, Numbers& gradient) {
          gradient[0] = 1000 - 1 / x[0];
          if (x[0] > 0) {
            return 1000 * x[0] - std::log(x[0]);
          }
          ++outside;
          gradient[0] = spoils_value ? 0 : bad;
          return spoils_value ? bad : -1e9;
        });
        CHECK(outside > 0);
        CHECK(status.stop == Stop::gradient);
        check_near(descent.x()[0], 0.001, 1e-10);
      }
    }
  }
}

TEST_CASE("a preconditioner does what a change of variables would", "[optimize]") {
  const comm::Context context = alone();
  // Powers of two, so that both forms round alike.
  const Numbers scale{0.25, 0.03125, 0.125, 0.0625};
  const auto scaled = [&](Numbers x, int power) {
    std::ranges::transform(x, scale, x.begin(),
                           [&](double v, double s) { return v * std::pow(s, power); });
    return x;
  };
  for (Settings settings : own_variants()) {
    CAPTURE(settings.method, settings.line_search);
    settings.iterations = 15;
    settings.history = 4;
    Descent<double> direct(context, rosenbrock_start(4), settings);
    direct.run(rosenbrock, scaled(scale, 1));
    Descent<double> changed(context, scaled(rosenbrock_start(4), -1), settings);
    changed.run(
        [&](const Numbers& u, Numbers& gradient) {
          const double value = rosenbrock(scaled(u, 1), gradient);
          gradient = scaled(gradient, 1);
          return value;
        },
        Numbers(4, 1));
    CHECK(direct.minimizer.status().iterations == 15);
    CHECK(direct.x() == scaled(changed.x(), 1));
  }
}

TEST_CASE("a run says why it stopped", "[optimize]") {
  const comm::Context context = alone();
  const auto run = [&](const Settings& settings) {
    return Descent<double>(context, {-1.2, 1}, settings).run(rosenbrock);
  };
  CHECK(run({.iterations = 0}).evaluations == 1);
  CHECK(run({.iterations = 7}).stop == Stop::iterations);
  CHECK(run({.iterations = 7}).iterations == 7);
  CHECK(run({.evaluations = 9}).stop == Stop::evaluations);
  CHECK(run({.decrease_tolerance = 1}).stop == Stop::gradient);  // There is no window.

  Descent<double> descent(context, Numbers(30, 0), {.window = 3, .decrease_tolerance = 0.01});
  Numbers values;
  descent.progress = [&](const Status& status) {
    values.push_back(status.value);
    return status.iterations != 2;
  };
  CHECK(descent.run(bowl(1, 5)).stop == Stop::callback);
  CHECK(values.size() == 3);
  CHECK(descent.run(bowl(1, 5)).stop == Stop::decrease);
  for (std::size_t t = 3; t < values.size(); ++t) {
    CHECK((values[t] > 0.99 * values[t - 3]) == (t + 1 == values.size()));
  }
}

TEST_CASE("a minimiser refuses settings out of range, and lengths past memory", "[optimize]") {
  const auto refusal = [](const optimize::Layout& layout, const Settings& settings) {
    return message_of<InputError>([&] { optimize::Minimizer<float>(world(), layout, settings); });
  };
  check_mentions(refusal({4}, {.history = 33}), "history cannot be '33'");
  check_mentions(refusal({4}, {.gradient_tolerance = -1}), "gradient_tolerance");
  check_mentions(refusal({4, 0}, {}), "grain");
  check_mentions(refusal({std::uint64_t{1} << 50}, {}), "too big for memory");
}

}  // namespace
}  // namespace lockstep::test
