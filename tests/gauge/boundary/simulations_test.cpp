/// Simulations of the couplings, the large groups and the potential, against exact limits.
#include "gauge/bridge.hpp"
#include "lockstep/gauge/run.hpp"
#include "support/catch.hpp"

namespace lockstep::test {
namespace {

using gauge::Boundary;
using gauge::Group;
using gauge::Update;

void check_estimate(const stats::Estimate& found, double expected, double most_error) {
  check_near(found.mean, expected, 3.5 * found.error);
  CHECK(found.error <= most_error);
}

TEST_CASE("at weak coupling, the flow coupling of every box is the bare one",
          "[.long][gauge-long]") {
  constexpr double kWeakBeta = 4000;
  constexpr gauge::Background kZero{gauge::Background::Kind::zero};
  const auto [geometry, c0, kernel] = GENERATE_COPY(
      std::tuple{gauge::Geometry{4, Boundary::sf, {}, kZero}, gauge::kWilson,
                 gauge::FlowKernel::wilson},
      std::tuple{gauge::Geometry{4, Boundary::open_sf, {}, kZero}, gauge::kWilson,
                 gauge::FlowKernel::wilson},
      std::tuple{gauge::Geometry{.twist = {.xt = 1}}, gauge::kIwasaki, gauge::FlowKernel::zeuthen});
  CAPTURE(geometry.boundary);
  gauge::RunSettings settings{
      .theory = gauge::Theory{Group::su2, {4, 4, 4, 4}, kWeakBeta, c0, geometry},

      .updates = 1400,
      .discard = 400,
      .overrelax = 1,
      .flow_every = 1,
      .flow = {.kernel = kernel, .step = 0.045, .until = 0.18}};
  const stats::Estimate coupling =
      gauge::run(alone(1), settings).flow.value_or(gauge::FlowResult{}).coupling;
  check_estimate(coupling, 4 / kWeakBeta, 0.012 * 4 / kWeakBeta);
}

// The one-loop coefficient at L = 4 is of order 0.1, which is far within the error.
TEST_CASE("at weak coupling, the SF coupling is the bare one too", "[.long][gauge-long]") {
  constexpr double kWeakBeta = 400;
  const auto [update, c0] = GENERATE(std::pair{Update::hmc, gauge::kWilson},
                                     std::pair{Update::heatbath, gauge::kSymanzik});
  const gauge::RunResult result = gauge::run(
      alone(1),
      {.theory = gauge::Theory{Group::su2, {4, 4, 4, 4}, kWeakBeta, c0, {4, Boundary::sf}},
       .update = update,
       .updates = 200,
       .discard = 40});
  check_estimate(result.sf_coupling, 4 / kWeakBeta, 0.01 * 4 / kWeakBeta);
}

// These are d ln Z / d beta at beta = N^2, where Z is the sum over q of det I_(q + i - j)(beta /
// N).
TEST_CASE("the large groups have their exact plaquettes in two dimensions", "[.long][gauge-long]") {
  const auto [n, exact] =
      GENERATE(filter([](const auto& one) { return has_group(one.first); },
                      values<std::pair<int, double>>(
                          {{4, 0.5496848}, {5, 0.5341823}, {6, 0.5251641}, {8, 0.5154950}})));
  const Update update = n == 5 ? Update::hmc : Update::heatbath;
  CAPTURE(n, update);
  gauge::RunSettings settings{
      .theory = gauge::Theory{static_cast<Group>(n), {6, 1, 1, 6}, 1.0 * n * n, 1, {2}},
      .update = update,
      .updates = update == Update::hmc ? 250U : 400U,
      .discard = 50};
  settings.hmc.length.set_default(2);
  settings.overrelax.set_default(1);
  check_estimate(gauge::run(alone(1), settings).plaquette, exact, 4e-3);
}

TEST_CASE("the heatbath and HMC agree on an improved action with a twist", "[.long][gauge-long]") {
  gauge::RunSettings settings{
      .theory = gauge::Theory{Group::su3, {6, 1, 1, 4}, 3, gauge::kIwasaki, {2, {}, {.xt = 1}}},
      .updates = 3000,
      .discard = 100};
  const stats::Estimate heatbath = gauge::run(alone(1), settings).plaquette;
  settings.update = Update::hmc;
  settings.updates = 1000;
  const stats::Estimate hmc = gauge::run(alone(1), settings).plaquette;
  check_estimate({heatbath.mean, std::hypot(heatbath.error, hmc.error)}, hmc.mean, 4e-3);
}

// Every loop is the plaquette to the power of its area, so the potential is linear.
TEST_CASE("two dimensions have their exact string tension and Polyakov correlator",
          "[.long][gauge-long]") {
  constexpr double kCoupling = 6;
  constexpr int kSlices = 16;
  const gauge::RunResult result = gauge::run(
      alone(1), {.theory = gauge::Theory{Group::su2, {16, 1, 1, kSlices}, kCoupling, 1, {2}},
                 .updates = 1050,
                 .discard = 50,
                 .loops_every = 10,
                 .loops = {.r_max = 4, .t_max = 3, .multilevel = 50, .slab = 2}});
  const gauge::LoopResult loops = result.loops.value_or(gauge::LoopResult{});
  const double tension =
      -std::log(std::cyl_bessel_i(2, kCoupling) / std::cyl_bessel_i(1, kCoupling));
  check_estimate(loops.potential.value_or(gauge::StaticPotential{}).points.at(1).potential,
                 2 * tension, 0.03);
  for (int r = 1; r <= 2; ++r) {
    const double exact = std::exp(-tension * r * kSlices) / 4;
    check_estimate(loops.polyakov_correlator.at(r - 1), exact, 0.2 * exact);
  }
}

}  // namespace
}  // namespace lockstep::test
