/// Both algorithms against exact results, each other, and published values.
#include <numbers>

#include "gauge/bridge.hpp"
#include "lockstep/gauge/run.hpp"
#include "support/catch.hpp"

namespace lockstep::test {
namespace {

using gauge::Boundary;
using gauge::Group;
using gauge::Precision;
using gauge::Update;

/// The mean of Re tr U / N under the weight exp(beta Re tr U / N). For SU(3) it is Weyl's integral
/// over two angles, for which the trapezoidal rule is exact to rounding.
double single_plaquette(Group group, double beta) {
  if (group != Group::su3) {
    return std::cyl_bessel_i(colours(group), beta) / std::cyl_bessel_i(colours(group) - 1, beta);
  }
  constexpr int kPoints = 64;
  double traces = 0;
  double weights = 0;
  for (int i = 0; i < kPoints; ++i) {
    for (int j = 0; j < kPoints; ++j) {
      const double a = 2 * std::numbers::pi * i / kPoints;
      const double b = 2 * std::numbers::pi * j / kPoints;
      const double trace = (std::cos(a) + std::cos(b) + std::cos(a + b)) / 3;
      const double weight =
          std::pow(std::sin((a - b) / 2) * std::sin(a + b / 2) * std::sin(b + a / 2), 2) *
          std::exp(beta * trace);
      traces += weight * trace;
      weights += weight;
    }
  }
  return traces / weights;
}

void check_agrees(const stats::Estimate& found, double expected, double most_error,
                  double expected_error = 0) {
  check_near(found.mean, expected, 3.5 * std::hypot(found.error, expected_error));
  CHECK(found.error <= most_error);
}

TEST_CASE("two dimensions have their exact plaquettes", "[.long][gauge-long]") {
  const Group group = GENERATE(Group::u1, Group::su2, Group::su3);
  struct Way {
    Update update;
    double beta_per_colour;
    Boundary boundary;
    Precision precision;
  };
  const Way way = GENERATE(Way{Update::heatbath, 0, Boundary::periodic, Precision::fp64},
                           Way{Update::heatbath, 0.1, Boundary::periodic, Precision::fp64},
                           Way{Update::heatbath, 1, Boundary::open, Precision::fp32},
                           Way{Update::heatbath, 4, Boundary::periodic, Precision::fp64},
                           Way{Update::hmc, 1.5, Boundary::open, Precision::fp64});
  const double beta = way.beta_per_colour * colours(group);
  CAPTURE(group, way.update, beta);
  gauge::RunSettings settings{.theory = {group, {16, 1, 1, 12}, beta, 1, {2, way.boundary}},
                              .precision = way.precision,
                              .update = way.update,
                              .updates = group == Group::su3 ? 1500U : 3000U,
                              .discard = 100};
  settings.hmc.length.set_default(2);
  settings.overrelax.set_default(1);
  const gauge::RunResult result = gauge::run(alone(1), settings);
  check_agrees(result.plaquette, beta > 0 ? single_plaquette(group, beta) : 0, 2e-3);
  CHECK(result.acceptance > 0.85);
}

TEST_CASE("two-dimensional U(1) has its exact area law, charge and Polyakov loop",
          "[.long][gauge-long]") {
  constexpr double kCoupling = 2;
  constexpr double kSites = 128 * 8;
  const gauge::RunResult result =
      gauge::run(alone(1), {.theory = {Group::u1, {128, 1, 1, 8}, kCoupling, 1, {2}},
                            .update = Update::heatbath,
                            .updates = 3000,
                            .discard = 100,
                            .flow_every = 1,
                            .flow = {.until = 0},
                            .loops_every = 1,
                            .loops = {.r_max = 3, .t_max = 2}});
  const double u = single_plaquette(Group::u1, kCoupling);
  const gauge::LoopResult loops = result.loops.value_or(gauge::LoopResult{});
  for (int r = 1; r <= 3; ++r) {
    for (int t = 1; t <= 2; ++t) {
      check_agrees(loops.loops.at(r - 1).at(t - 1), std::pow(u, r * t), 2e-3);
      check_agrees(loops.creutz_ratios[r - 1][t - 1], -std::log(u), 0.01);
    }
  }

  // The plaquettes' angles are as good as independent, with <angle^2> from its Fourier series.
  constexpr double kPi2 = std::numbers::pi * std::numbers::pi;
  double angle2 = kPi2 / 3;
  for (int n = 1; n < 20; ++n) {
    angle2 += 4 * std::pow(-1, n) / (n * n) * std::cyl_bessel_i(n, kCoupling) /
              std::cyl_bessel_i(0, kCoupling);
  }
  const gauge::FlowResult flow = result.flow.value_or(gauge::FlowResult{});
  check_agrees(flow.susceptibility.at(0), angle2 / (4 * kPi2), 1.5 / kSites);
  CHECK(std::ranges::all_of(flow.charges,
                            [](double q) { return std::abs(q - std::round(q)) < 1e-12; }));

  // Loops r apart are correlated by u^(8 r), and their mean over 128 is nearly Gaussian.
  const double summed = (1 + std::pow(u, 8)) / (1 - std::pow(u, 8));
  check_agrees(result.polyakov.modulus, std::sqrt(std::numbers::pi / 4 * summed / 128), 2e-3);
  check_agrees(result.polyakov.susceptibility, (1 - std::numbers::pi / 4) * summed, 0.015);
}

TEST_CASE("the heatbath and HMC agree", "[.long][gauge-long]") {
  const gauge::Theory theory =
      GENERATE(gauge::Theory{Group::su3, {4, 2, 2, 4}, 7, 1, {4, Boundary::open}},
               gauge::Theory{Group::su2, {4, 4, 2, 4}, 3},
               gauge::Theory{Group::su2, {4, 4, 1, 4}, 4, 1, {3, Boundary::open}},
               gauge::Theory{Group::u1, {4, 4, 4, 4}, 0.8});
  const auto by = [&](Update update) {
    gauge::RunSettings settings{
        .theory = theory, .update = update, .updates = 2000, .discard = 100};
    settings.overrelax.set_default(2);
    return gauge::run(alone(1), settings);
  };
  CAPTURE(describe_lattice(theory));
  const gauge::RunResult hmc = by(Update::hmc);
  CHECK(hmc.acceptance > 0.85);
  CHECK(hmc.plaquette.error < 2e-3);
  check_agrees(by(Update::heatbath).plaquette, hmc.plaquette.mean, 1e-3, hmc.plaquette.error);
}

TEST_CASE("halos that travel beside large kernels change no bit", "[.published][gauge-large]") {
  gauge::RunSettings settings{
      .theory = {.size = {32, 32, 32, 32}},
      .update = Update::heatbath,
      .updates = 20,
      .flow_every = 10,
      .flow = {.kernel = GENERATE(gauge::FlowKernel::wilson, gauge::FlowKernel::zeuthen),
               .interval = 0.1,
               .until = 0.2}};
  const auto digests = [&] {
    const gauge::RunResult result = gauge::run(world(), settings);
    return std::pair{result.digest.hex(), result.flow.value_or(gauge::FlowResult{}).digest.hex()};
  };
  const auto plain = digests();
  settings.split.halo_everywhere = true;
  CHECK(digests() == plain);
  settings.split.remote_neighbours = true;
  CHECK(digests() == plain);
}

TEST_CASE("the plaquette has its published values", "[.published]") {
  struct Case {
    gauge::Theory theory;
    Precision precision;
    std::uint64_t updates;
    double published;
    double published_error;
    double most_error;
  };
  // Boyd et al., hep-lat/9602007; Athenodorou and Teper, 2106.00364; two runs of openQCD 2.4.2.
  const Case c = GENERATE(
      Case{{Group::su3, {16, 16, 16, 16}, 6.0}, Precision::fp64, 4000, 0.593678, 24e-6, 1e-4},
      Case{{Group::su3, {16, 16, 16, 16}, 6.0}, Precision::fp32, 4000, 0.593678, 24e-6, 1e-4},
      Case{{Group::su2, {20, 20, 20, 16}, 2.427}, Precision::fp64, 8000, 0.6364293, 15e-7, 1e-4},
      Case{{Group::su3, {6, 6, 6, 6}, 2.6, gauge::kIwasaki},
           Precision::fp64,
           4000,
           0.6705,
           3e-4,
           5e-4},
      Case{{Group::su3, {6, 6, 6, 6}, 4.6, gauge::kSymanzik},
           Precision::fp64,
           4000,
           0.6462,
           5e-4,
           5e-4});
  const auto by = [&](Update update) {
    const gauge::RunResult result = gauge::run(world(), {.theory = c.theory,
                                                         .precision = c.precision,
                                                         .update = update,
                                                         .updates = c.updates,
                                                         .discard = 500});
    CAPTURE(describe_lattice(c.theory), c.precision, update);
    check_near(result.plaquette.mean, c.published,
               3 * std::hypot(result.plaquette.error, c.published_error));
    CHECK(result.plaquette.error <= c.most_error);
    return result.exp_minus_delta_h;
  };
  if (c.theory.c0 == gauge::kWilson) {
    by(Update::heatbath);
  }
  // The identity holds to rounding, and with single-precision links that shows: allow one a site.
  const double rounding = c.precision == Precision::fp32
                              ? 0x1p-24 * static_cast<double>(exec::volume(c.theory.size))
                              : 0;
  const stats::Estimate weight = by(Update::hmc);
  check_near(weight.mean, 1, 3.5 * weight.error + rounding);
}

}  // namespace
}  // namespace lockstep::test
