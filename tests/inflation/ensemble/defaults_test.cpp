/// What an ensemble chooses for itself, and that its figures are then right or absent.
#include <cmath>
#include <random>

#include "inflation/models/quartic.hpp"
#include "inflation/reference.hpp"
#include "support/catch.hpp"
#include "support/harness.hpp"

namespace lockstep::test {
namespace {

using inflation::EnsembleResult;
using inflation::QuarticSettings;
using inflation::Verdict;

TEST_CASE("times are guided where plain sampling fails, and the cut-off is named", "[inflation]") {
  const QuarticSettings settings{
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
    const QuarticSettings settings{
        lambda, r0, r_min, {.dt = 0.05, .times = {0.3}, .sampling = {3000}}};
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
  const QuarticSettings settings{1e-3, 3, 1, {.steps = 16, .sampling = {1000}}};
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
  const QuarticSettings settings{
      1e-3, r0, 1e-6, {.dt = dt, .times = {dt * steps}, .guided = false, .sampling = {2000}}};
  const EnsembleResult result = run(world(), settings);
  CHECK(result.settings.precision == expected);
  const double a = langevin::quartic(1e-3, 1, 0).noise({1})[0];
  const inflation::Moments& r = result.plain[0];
  check_within_errors(r.variance[0], r.variance_error[0],
                      a * a * (std::pow(1 + dt, 2 * steps) - 1) / (2 + dt));
}

TEST_CASE("a result's ensemble settings don't pass on what its run chose", "[inflation]") {
  QuarticSettings settings =
      run(world(),
          QuarticSettings{.lambda = 1e-6, .r0 = 3, .ensemble = {.steps = 2, .sampling = {200}}})
          .problem;
  CHECK(settings.r_min == inflation::Quartic::planck_radius(1e-6));
  settings.lambda = 1e-3;
  CHECK(run(world(), settings).problem.r_min == inflation::Quartic::planck_radius(1e-3));
}

}  // namespace
}  // namespace lockstep::test
