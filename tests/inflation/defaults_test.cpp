/// What the inflation runs choose for themselves, and that the figures are then right or absent.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <random>

#include "inflation/kernels.hpp"
#include "inflation/reference.hpp"
#include "lockstep/error.hpp"
#include "lockstep/inflation/custom.hpp"
#include "support/catch.hpp"
#include "support/harness.hpp"

namespace lockstep::test {
namespace {

using inflation::Doubt;
using inflation::EnsembleResult;
using inflation::PassageModel;
using inflation::PassageProblem;
using inflation::PassageResult;
using inflation::QuarticSettings;
using inflation::Verdict;

TEST_CASE("times are guided where plain sampling fails, and the cut-off is named", "[inflation]") {
  QuarticSettings settings{
      1e-7, 1, 0.6, {.dt = 0.04, .times = {0.04, 0.32, 0.56}, .sampling = {5000}}};
  const EnsembleResult result = run(world(), settings);
  CHECK(result.guided == std::vector{false, true, true});
  CHECK(result.at_cutoff == std::vector{false, false, true});
  REQUIRE(result.warnings.size() == 1);
  check_mentions(result.warnings[0], "cut-off at 0.6 (--r-min) at 1 of 3 times, first at t = 0.56");
  langevin::Chain chain = langevin::quartic(1e-7, 1, 0.6);
  chain.dt = 0.04;
  const langevin::Transfer transfer(chain, 1.8, 1e-3, 22);
  for (const auto& [record, steps] : {std::pair{0, 1}, {1, 8}, {2, 14}}) {
    check_within_errors(result.weighted[0].mean[record], result.weighted[0].mean_error[record],
                        transfer.moments(transfer.forward(steps)).mean);
  }
}

TEST_CASE("for any coupling and start, a weighted mean is right or absent", "[inflation]") {
  std::mt19937_64 engine(11);
  const auto between = [&](double low, double high) {
    return std::lerp(low, high, static_cast<double>(engine() >> 11) * 0x1p-53);
  };
  int given = 0;
  for (int trial = 0; trial < 12; ++trial) {
    const double lambda = std::pow(10.0, between(-6, -2));
    const double r0 = between(0.7, 1.6);
    const double r_min = between(0.2, 0.6);
    CAPTURE(lambda, r0, r_min);
    QuarticSettings settings{lambda, r0, r_min, {.dt = 0.05, .times = {0.3}, .sampling = {3000}}};
    const EnsembleResult result = run(world(), settings);
    const inflation::Moments& r = result.weighted[0];
    if (result.verdicts[0] != Verdict::reliable) {
      CHECK(std::isnan(r.mean[0]));
      continue;
    }
    ++given;
    langevin::Chain chain = langevin::quartic(lambda, r0, r_min);
    chain.dt = 0.05;
    const langevin::Transfer transfer(chain, 3.5, chain.noise({1})[0] / 40, 25);
    check_within_errors(r.mean[0], r.mean_error[0], transfer.moments(transfer.forward(6)).mean);
  }
  CHECK(given >= 10);
}

TEST_CASE("a clean run has no warning, and guides nothing that it needn't", "[inflation]") {
  QuarticSettings settings{1e-3, 3, 1, {.steps = 16, .sampling = {1000}}};
  const EnsembleResult result = run(world(), settings);
  CHECK(result.guided == std::vector(8, false));
  CHECK(result.verdicts == std::vector(8, Verdict::reliable));
  CHECK(result.warnings.empty());
}

TEST_CASE("the precision is double where single can't hold the histories", "[inflation]") {
  // The path passes 1e8; its deviations do, although it stays small; the e-folds hardly vary.
  const auto [r0, dt, steps, expected] =
      GENERATE(std::tuple{1.0, 0.5, 10, inflation::Precision::fp32},
               std::tuple{1.0, 0.5, 60, inflation::Precision::fp64},
               std::tuple{1e-5, 0.5, 70, inflation::Precision::fp64},
               std::tuple{1e3, 1e-4, 4, inflation::Precision::fp64});
  CAPTURE(r0, steps);
  QuarticSettings settings{
      1e-3, r0, 1e-6, {.dt = dt, .times = {dt * steps}, .guided = false, .sampling = {2000}}};
  const EnsembleResult result = run(world(), settings);
  CHECK(settings.ensemble.precision == expected);
  const double a = langevin::quartic(1e-3, 1, 0).noise({1})[0];
  const inflation::Moments& r = result.plain[0];
  CHECK(std::isfinite(r.variance_error[0]));
  check_within_errors(r.variance[0], r.variance_error[0],
                      a * a * (std::pow(1 + dt, 2 * steps) - 1) / (2 + dt));
}

TEST_CASE("settings that are used again don't keep what the last run chose", "[inflation]") {
  QuarticSettings settings{.lambda = 1e-6, .r0 = 3, .ensemble = {.steps = 2, .sampling = {200}}};
  run(world(), settings);
  settings.lambda = 1e-3;
  run(world(), settings);
  CHECK(settings.r_min == inflation::Quartic::planck_radius(1e-3));

  const PassageProblem wide{.mu = 3, .passage = {.plain = true, .sampling = {200}}};
  PassageProblem problem = wide;
  const reduce::Digest expected = passage(world(), problem).digest;
  problem = wide;
  problem.mu = 1;
  passage(world(), problem);
  problem.mu = 3;
  CHECK(passage(world(), problem).digest == expected);
}

/// With V = v0 phi^2 and next to no noise.
constexpr double kClassicalEfolds = (3.0 * 3.0 - 2) / 4;

TEST_CASE("the default step is refined until its bias is below the error", "[inflation]") {
  PassageProblem problem{.model = PassageModel::slow_roll,
                         .v0 = 1e-14,
                         .phi0 = 3,
                         .passage = {.plain = true, .sampling = {1000}}};
  const PassageResult refined = passage(world(), problem);
  check_within_errors(refined.mean, refined.mean_error, kClassicalEfolds);
  check_near(refined.mean_error / std::sqrt(refined.variance / 1000), 1, 0.01);
  const std::optional<double> dt = problem.passage.dt;
  problem.passage.sampling.count = 10;
  CHECK(*passage(world(), problem).settings.dt == dt);

  // A given step stays, and its bias goes into the error.
  problem.passage = {.dt = 0.05, .plain = true, .sampling = {1000}};
  const PassageResult coarse = passage(world(), problem);
  CHECK(std::abs(coarse.mean - kClassicalEfolds) > 100 * refined.mean_error);
  check_within_errors(coarse.mean, coarse.mean_error, kClassicalEfolds);
  check_mentions(coarse.warnings.at(0), "the step shifts the e-folds");
  CHECK(std::ranges::all_of(coarse.density, [](double density) { return std::isnan(density); }));
}

TEST_CASE("the cap follows the step, and runs too long to steer are plain", "[inflation]") {
  const Scratch folder;
  PassageProblem problem{
      .model = PassageModel::drift_diffusion,
      .diffusion = 0.01,
      .passage = {.dt = 9e-7, .tail = 1e-3, .sampling = {3, 1, {.output = folder / "run.h5"}}}};
  const PassageResult result = passage(world(), problem);
  CHECK(!result.is_steered);
  CHECK(result.capped == 0);
  check_within_errors(result.mean, 0.01 / std::numbers::sqrt3, 1);
  problem = {
      .passage = {.sampling = {.checkpoints = {.output = folder / "run.h5", .resume = true}}}};
  const PassageResult resumed = passage(world(), problem);
  CHECK(!resumed.is_steered);
  CHECK(resumed.digest == result.digest);
}

TEST_CASE("runs whose steering fails are plain", "[inflation]") {
  namespace detail = inflation::detail;
  const inflation::Drifting model{{{1}, {inflation::absorbing(0)}}, 1, 0.5};
  detail::Process process = detail::process_of(model);
  process.fly = [&](exec::Device& device, const detail::Flights& flights) {
    launch(device, detail::Fly<inflation::Drifting>{model, model.start(), flights});
    if (flights.outlook.steps > 0) {
      // Every run then seems to have been favoured.
      const std::vector spoilt(flights.batch.count, detail::Arrival{1, 10, false});
      exec::upload(device, std::span(flights.arrivals, spoilt.size()), spoilt.data());
    }
  };
  inflation::PassageSettings settings{.dt = 0.25, .bins = 6, .tail = 1e-3, .sampling = {3000}};
  const PassageResult result =
      detail::passage(world(), settings, parameters_of(settings), [&] { return process; }, {});
  CHECK(!result.is_steered);
  check_within_errors(result.mean, result.mean_error, 1);
}

/// A hill with its top at 0. Runs end on the right, and are trapped at the wall on the left.
PassageProblem hilltop_problem(const Scratch& folder, double phi0,
                               const inflation::PassageSettings& settings) {
  std::string text;
  for (int row = -10; row <= 10; ++row) {
    text += fmt::format("{} {}\n", row * 0.1, 0.5 * (1 - 0.005 * row * row));
  }
  return {.model = PassageModel::slow_roll,
          .potential = folder.write("hill.txt", text),
          .phi0 = phi0,
          .phi_end = 0.8,
          .passage = settings};
}

TEST_CASE("trapped runs leave no mean, and a density for the others", "[inflation]") {
  const Scratch folder;
  PassageProblem problem = hilltop_problem(
      folder, 0.05, {.dt = 0.02, .bins = 8, .plain = true, .most_steps = 2000, .sampling = {1000}});
  const PassageResult result = passage(world(), problem);
  CHECK(result.mean_doubt == Doubt::capped);
  CHECK(std::isnan(result.mean));
  CHECK(std::isnan(result.variance));
  check_mentions(result.warnings.at(0), "trapped");
  // The chance of rolling left is the share of exp(-1/v) that lies to the right of the start.
  const double spread = std::sqrt(0.5 / (24 * std::numbers::pi * std::numbers::pi));
  check_within_errors(result.capped_share, 0.011,
                      std::erfc(0.05 / spread / std::numbers::sqrt2) / 2);
  CHECK(result.edges.back() < 10);
  CHECK(std::ranges::count(result.doubts, Doubt::none) >= 5);
}

TEST_CASE("work that would never end is refused, and an endless tail leaves no mean", "[.long]") {
  const Scratch folder;
  const auto refusal = [&](double phi0, const inflation::PassageSettings& settings) {
    PassageProblem problem = hilltop_problem(folder, phi0, settings);
    return message_of<InputError>([&] { passage(world(), problem); });
  };
  check_mentions(refusal(-0.3, {.plain = true}), "most runs would never end");
  check_mentions(refusal(0.05, {.plain = true, .most_steps = 1ULL << 40}), "may never end");

  PassageProblem problem{.model = PassageModel::drift_diffusion,
                         .velocity = 0,
                         .passage = {.plain = true, .sampling = {200}}};
  const PassageResult result = passage(world(), problem);
  CHECK(result.mean_doubt == Doubt::endless);
  CHECK(std::isnan(result.mean));
}

}  // namespace
}  // namespace lockstep::test
