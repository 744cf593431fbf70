/// The curvature perturbation's tail and power spectrum, against closed forms.
#include <numbers>

#include "inflation/reference.hpp"
#include "lockstep/inflation/spectrum.hpp"
#include "support/catch.hpp"
#include "support/harness.hpp"

namespace lockstep::test {
namespace {

TEST_CASE("the probability above a threshold is exact, wherever in a bin it lies", "[inflation]") {
  // The mean is 1. The bins are so wide that the density falls severalfold across each.
  const double threshold = GENERATE(0.1, 1.0, 7.3);
  const inflation::PassageResult result = inflation::passage(
      world(),
      {.model = inflation::PassageModel::drift_diffusion,
       .passage = {
           .dt = 0.1, .bins = 20, .tail = 1e-10, .sampling = {20'000}, .threshold = threshold}});
  const auto exact = [](double zeta) {
    return langevin::inverse_gaussian(1, 1, 0.5, 1 + zeta, 200);
  };
  check_within_errors(result.threshold_probability, result.threshold_probability_error,
                      exact(threshold));
  CHECK(result.threshold_probability_error < 0.06 * exact(threshold));
  for (std::size_t bin = 1; bin < result.zeta.size(); ++bin) {
    CAPTURE(bin);
    check_near(result.zeta[bin], result.efolds[bin] - result.mean, 1e-12);
    check_within_errors(result.exceedance[bin], result.exceedance_error[bin],
                        exact(result.zeta[bin]));
  }
}

TEST_CASE("a threshold past the histogram has no probability, and a warning if it was given",
          "[inflation]") {
  inflation::PassageProblem problem{
      .model = inflation::PassageModel::drift_diffusion,
      .diffusion = 0.05,
      .passage = {.dt = 0.1, .bins = 4, .tail = 1e-3, .sampling = {2000}}};
  const inflation::PassageResult unasked = passage(world(), problem);
  CHECK(std::isnan(unasked.threshold_probability));
  problem.passage.threshold = 0.9;
  const inflation::PassageResult asked = passage(world(), problem);
  REQUIRE(asked.warnings.size() == unasked.warnings.size() + 1);
  check_mentions(asked.warnings.back(), "a lower --tail goes further");
  CHECK(asked.digest == unasked.digest);
}

TEST_CASE("with little noise, the power spectrum is that of slow roll", "[inflation][kernels]") {
  // For V = v0 r^2, r^2 is 2 + 4 N at N e-folds before the end, and P is v0 r^4 / (48 pi^2).
  using Problem = inflation::PassageProblem;
  const Problem model = GENERATE(values<Problem>(
      {{.model = inflation::PassageModel::slow_roll, .v0 = 1e-9, .phi0 = 5},
       {.potential = "1e-9*phi^2", .phi0 = 5},
       {.potential = "1e-9*(phi^2 + chi^2)", .phi0 = {3, 4}, .formulas = {{"phi", "chi"}}}}));
  const inflation::SpectrumResult result = inflation::spectrum(
      world(), {model, {.dt = 0.05, .bands = 4, .efolds_max = 5, .sampling = {1500}}});
  const auto variance = [](double efolds) {
    return 1e-9 * (std::pow(2 + 4 * efolds, 3) - 8) / (576 * std::numbers::pi * std::numbers::pi);
  };
  REQUIRE(result.edges == std::vector{0.0, 1.25, 2.5, 3.75, 5.0});
  for (std::size_t band = 0; band < 4; ++band) {
    CAPTURE(model.potential, band);
    const double power = (variance(result.edges[band + 1]) - variance(result.edges[band])) / 1.25;
    check_within_errors(result.power[band], result.power_error[band], power);
    check_within_errors(result.variance[band], result.variance_error[band],
                        variance(result.edges[band + 1]));
    CHECK(result.power_error[band] < 0.05 * power);
  }
}

TEST_CASE("with much noise, the spectrum adds up to the variance of the e-folds", "[inflation]") {
  inflation::SpectrumProblem problem{{.mu = 1},
                                     {.dt = 0.02, .bands = 4, .efolds_max = 4, .sampling = {8000}}};
  const inflation::SpectrumResult result = spectrum(world(), problem);
  // From its reflecting end, the flat well has the variance mu^4 / 6.
  check_within_errors(result.variance.back(), result.variance_error.back(), 1.0 / 6);
  double sum = 0;
  double squares = 0;
  for (std::size_t band = 0; band < 4; ++band) {
    sum += result.power[band];
    squares += result.power_error[band] * result.power_error[band];
  }
  check_within_errors(sum, std::sqrt(squares), 1.0 / 6);
  check_near(result.lasting[0], langevin::flat_well(1, 1, 1, 50), 0.015);

  problem.spectrum = {
      .dt = 0.02, .bands = 2, .efolds_max = 0.4, .max_steps = 30, .sampling = {100}};
  const inflation::SpectrumResult capped = spectrum(world(), problem);
  CHECK(std::isnan(capped.power[0]));
  check_mentions(capped.warnings.at(0), "raise --max-steps");
}

}  // namespace
}  // namespace lockstep::test
