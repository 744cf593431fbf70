/// First passages, against their exact distributions.
#include <fmt/format.h>

#include <numbers>

#include "inflation/reference.hpp"
#include "inflation/user_models.hpp"
#include "lockstep/error.hpp"
#include "lockstep/inflation/kernels/stratified_proposal.hpp"
#include "support/catch.hpp"
#include "support/harness.hpp"

namespace lockstep::test {
namespace {

using inflation::PassageProblem;
using inflation::PassageResult;
using enum inflation::PassageModel;

PassageResult passage_of(const PassageProblem& problem) { return passage(world(), problem); }

void check_inverse_gaussian(const PassageResult& result, double x0, double v, double d) {
  check_bins(result,
             [&](double a, double b) { return langevin::inverse_gaussian(x0, v, d, a, b); });
  check_within_errors(result.mean, result.mean_error, x0 / v);
}

TEST_CASE("the bridge makes drift-diffusion exact, even with steps longer than a bin",
          "[inflation][kernels]") {
  const PassageResult result = passage_of({.model = drift_diffusion,
                                           .passage = {.dt = 0.7,
                                                       .bins = 12,
                                                       .efolds_min = 0.3,
                                                       .efolds_max = 2.7,
                                                       .plain = true,
                                                       .sampling = {30'000}}});
  check_inverse_gaussian(result, 1, 1, 0.5);
  check_near(result.variance, 0.25, 0.02);
  check_near(result.share_below, langevin::inverse_gaussian(1, 1, 0.5, 0, 0.3), 0.003);
  check_near(result.share_above, langevin::inverse_gaussian(1, 1, 0.5, 2.7, 30), 0.003);
}

TEST_CASE("the bridge makes reflection exact, with a drift too", "[inflation]") {
  // Slow roll in V = v0 |phi| over a short range has a nearly constant drift and noise.
  const PassageResult result =
      passage_of({.model = slow_roll,
                  .v0 = 0.01,
                  .power = 1,
                  .phi0 = 100.9,
                  .phi_end = 100,
                  .phi_uv = 101,
                  .passage = {.dt = 3, .plain = true, .sampling = {50'000}}});
  check_within_errors(
      result.mean, result.mean_error,
      langevin::slow_roll_mean([](double phi) { return 0.01 * phi; }, 100.9, 100, 101));
}

TEST_CASE("importance sampling follows the flat well into its tail", "[inflation][kernels]") {
  const PassageResult result = passage_of(
      {.x0 = 0.6, .mu = 2, .passage = {.dt = 0.05, .bins = 10, .tail = 1e-5, .sampling = {2000}}});
  check_bins(result, [](double a, double b) { return langevin::flat_well(0.6, 2, a, b); });
  check_within_errors(result.mean, result.mean_error, 4 * (0.6 - 0.18));
}

TEST_CASE("runs that meet the cap are counted, with their probability", "[inflation]") {
  const PassageResult result = passage_of({.passage = {.dt = 0.01,
                                                       .bins = 3,
                                                       .efolds_min = 0,
                                                       .efolds_max = 0.6,
                                                       .plain = true,
                                                       .max_steps = 50,
                                                       .sampling = {10'000}}});
  check_within_errors(result.capped_share, 0.005, langevin::flat_well(1, 1, 0.5, 99));
  check_near(static_cast<double>(result.capped), 10'000 * result.capped_share, 1e-9);
  CHECK(std::isnan(result.mean));
  CHECK(std::isnan(result.density[2]));
  check_mentions(result.warnings.at(0), fmt::format("cap of 50 steps stopped {}", result.capped));
  CHECK(result.reliable == std::vector{true, true, false});
}

TEST_CASE("a normal number is found again among the strata", "[inflation]") {
  for (int i = -680; i <= 680; ++i) {
    const float xi = 0.01F * static_cast<float>(i);
    check_near(
        inflation::detail::stratum_point<double>(0, inflation::detail::stratum_coordinate(xi)).xi,
        xi, 1e-6 * (1 + xi * xi));
  }
}

TEST_CASE("a user's model may have two exits and a second noise", "[inflation][kernels]") {
  const PassageResult result =
      pass_slit(world(), {.dt = 0.005, .bins = 8, .tail = 1e-4, .sampling = {2000}});
  // Folded about its middle, the slit is a flat well.
  check_bins(result,
             [](double a, double b) { return langevin::flat_well(0.5, std::sqrt(0.5), a, b); });
}

TEST_CASE("the default runs meet the exact densities down to 1e-20", "[.long]") {
  const inflation::PassageSettings settings{.sampling = {20'000}};
  const PassageResult well = passage_of({.passage = settings});
  CHECK(well.density.back() < 1e-20);
  check_bins(well, [](double a, double b) { return langevin::flat_well(1, 1, a, b); });
  check_within_errors(well.mean, well.mean_error, 0.5);

  // From nearly no noise, where both tails lie within one step, to nearly no drift.
  for (const double d : {1e-7, 0.02, 0.5, 2.0}) {
    CAPTURE(d);
    const PassageResult result =
        passage_of({.model = drift_diffusion, .diffusion = d, .passage = settings});
    CHECK(result.density.back() < 1e-19);
    check_inverse_gaussian(result, 1, 1, d);
  }
}

TEST_CASE("noise that depends on the state gives the exact density too", "[.long]") {
  check_inverse_gaussian(pass_geometric(world(), {.dt = 0.005, .bins = 50, .sampling = {20'000}}),
                         std::numbers::ln2, 1.045, 0.3);
}

TEST_CASE("the slow-roll mean meets its integral", "[.long]") {
  // The default; much noise, with the reflecting barrier near; and a fractional power.
  const auto [v0, power, phi0, phi_uv] =
      GENERATE(std::tuple{0.005, 2.0, 6.5, 11.0}, std::tuple{0.1, 4.0, 4.5, 4.7},
               std::tuple{3.0, 2.0 / 3, 2.0, 3.0});
  const double expected = langevin::slow_roll_mean(
      [v0 = v0, power = power](double phi) { return v0 * std::pow(phi, power); }, phi0,
      power / std::numbers::sqrt2, phi_uv);
  for (const bool plain : {true, false}) {
    const PassageResult result =
        passage_of({.model = slow_roll,
                    .v0 = v0,
                    .power = power,
                    .phi0 = phi0,
                    .phi_uv = phi_uv,
                    .passage = {.plain = plain, .sampling = {plain ? 50'000 : 3000}}});
    CAPTURE(power, plain);
    check_within_errors(result.mean, result.mean_error, expected);
  }
}

TEST_CASE("ultra-slow roll meets its Fokker-Planck equation down to 1e-20", "[.long]") {
  const PassageResult result =
      passage_of({.model = ultra_slow_roll, .passage = {.bins = 50, .sampling = {10'000}}});
  const double noise = std::sqrt(1e-8 / 3) / (2 * std::numbers::pi) / 5e-6;
  const langevin::Vector probabilities =
      langevin::driven_well([](double n) { return -2 * std::exp(-3 * n); }, noise, result.edges);
  CHECK(result.density.back() < 1e-20);
  check_bins(result, [&, bin = 0](double, double) mutable { return probabilities.at(bin++); });
}

TEST_CASE("over a bump, where the momentum fluctuates too, both tails are well sampled",
          "[.long]") {
  PassageProblem problem{.model = ultra_slow_roll,
                         .potential = environment("LOCKSTEP_TEST_INPUTS", LOCKSTEP_TEST_INPUTS) +
                                      "/inflation/bump.txt",
                         .phi0 = 2.2,
                         .phi_end = 1.8,
                         .passage = {.dt = 0.001, .bins = 40, .sampling = {10'000}}};
  const PassageResult steered = passage(world(), problem);
  CHECK(std::ranges::min(steered.effective_samples) > 40);
  CHECK(steered.density.back() < 1e-18);
  problem.passage.plain = true;
  problem.passage.efolds_min = steered.edges.front();
  problem.passage.efolds_max = steered.edges.back();
  problem.passage.sampling = {30'000, 2};
  const PassageResult plain = passage(world(), problem);
  CHECK(std::count(plain.reliable.begin(), plain.reliable.end(), true) > 8);
  for (std::size_t bin = 0; bin < 40; ++bin) {
    if (plain.reliable[bin]) {
      check_within_errors(steered.density[bin],
                          std::hypot(steered.density_error[bin], plain.density_error[bin]),
                          plain.density[bin]);
    }
  }
}

TEST_CASE("with little noise, ultra-slow roll takes its classical time", "[inflation]") {
  // On a flat potential:
  // asinh(u0) - asinh(u0 exp(-3N)) = sqrt(3/2) distance, with u = p / sqrt(6 - p^2).
  const double u0 = 1 / std::sqrt(5.0);
  const double expected = std::log(u0 / std::sinh(std::asinh(u0) - std::sqrt(1.5) * 0.3)) / 3;
  const PassageResult result =
      passage_of({.model = ultra_slow_roll,
                  .phi0 = 0.3,
                  .momentum = -1,
                  .passage = {.dt = 5e-4, .plain = true, .sampling = {500}}});
  CHECK(result.mean_error < 1e-5);
  check_within_errors(result.mean, result.mean_error, expected);
}

TEST_CASE("a passage that makes no sense is refused by name", "[inflation]") {
  const auto refusal = [](const PassageProblem& problem) {
    return message_of<InputError>([&] { passage_of(problem); });
  };
  check_mentions(refusal({.velocity = 1}), "--velocity has no effect with --model flat-well");
  check_mentions(refusal({.model = slow_roll, .momentum = 1}), "--momentum has no effect");
  check_mentions(refusal({.passage = {.dt = 0.1}}), "might meet both barriers");
  check_mentions(refusal({.model = ultra_slow_roll, .power = 2, .phi0 = 0.5, .phi_end = 0.1}),
                 "epsilon is over 3");
  check_mentions(
      refusal({.passage = {.efolds_min = 0, .efolds_max = 1, .tail = 1e-3, .plain = true}}),
      "--tail has no effect");
  check_mentions(refusal({.passage = {.dt = 1e-30}}), "a typical run takes");
  check_mentions(refusal({.passage = {.dt = 1e-30, .max_steps = 1ULL << 40}}),
                 "a typical run takes");
  check_mentions(refusal({.passage = {.dt = 1e-30, .max_steps = 100}}), "no run can end");
  check_mentions(refusal({.x0 = 2}), "the flat well ends at 1");
  check_mentions(refusal({.model = slow_roll, .phi0 = 1}), "already past the end");
  check_mentions(refusal({.model = slow_roll, .phi_uv = 5}), "must lie between");
  check_mentions(refusal({.model = slow_roll, .phi_end = 0}), "V is zero");
  check_mentions(refusal({.passage = {.efolds_min = 3, .efolds_max = 2}}),
                 "must be below efolds-max");
  check_mentions(refusal({.passage = {.bins = 1 << 20}}), "bins cannot be");
}

}  // namespace
}  // namespace lockstep::test
