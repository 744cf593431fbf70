/// HMC on one level: reversibility, the integrators' orders and the Metropolis test.
#include "gauge/bridge.hpp"
#include "lockstep/gauge/run.hpp"
#include "support/catch.hpp"

namespace lockstep::test {
namespace {

using gauge::Group;
using gauge::Integrator;
using gauge::Precision;

constexpr std::array kIntegrators{Integrator::leapfrog, Integrator::omelyan2, Integrator::omelyan4};

gauge::Theory small_theory(Group group, double c0) {
  return {group, {4, 3, 2, 4}, 2.0 * colours(group) / c0, c0};
}

std::unique_ptr<gauge::MolecularDynamics> warm(const gauge::Theory& theory,
                                               Precision precision = Precision::fp64) {
  auto dynamics = molecular_dynamics(theory, precision);
  dynamics->set_links(configuration_of({colours(theory.group), theory.size, 0.5, 1}),
                      gauge::Unitarity::restored);
  return dynamics;
}

TEST_CASE("trajectories are reversible", "[gauge]") {
  const gauge::Theory theory =
      small_theory(GENERATE(Group::su2, Group::su3), GENERATE(gauge::kWilson, gauge::kSymanzik));
  for (const auto& [precision, tolerance] :
       {std::pair{Precision::fp64, 1e-13}, std::pair{Precision::fp32, 5e-5}}) {
    for (const Integrator integrator : kIntegrators) {
      const auto dynamics = warm(theory, precision);
      const std::vector<gauge::Move> moves = gauge::trajectory_moves(integrator, 1, 5);
      dynamics->draw_momenta(1, 0);
      const std::vector<double> links = dynamics->links().links;
      const std::vector<double> momenta = dynamics->momenta();
      const auto run_and_turn = [&] {
        dynamics->evolve(moves);
        std::vector<double> turned = dynamics->momenta();
        std::ranges::transform(turned, turned.begin(), std::negate<>());
        dynamics->set_momenta(turned);
      };
      run_and_turn();
      CHECK(largest_difference(dynamics->links().links, links) > 0.5);
      run_and_turn();
      CHECK(largest_difference(dynamics->links().links, links) < tolerance);
      CHECK(largest_difference(dynamics->momenta(), momenta) < tolerance);
    }
  }
}

TEST_CASE("dH falls with each integrator's order", "[gauge]") {
  const gauge::Theory theory =
      small_theory(GENERATE(Group::su2, Group::su3), GENERATE(gauge::kWilson, gauge::kIwasaki));
  const auto dynamics = warm(theory);
  const auto error = [&](Integrator integrator, int steps) {
    dynamics->draw_momenta(1, 0);
    const gauge::Energy start = dynamics->energy();
    dynamics->evolve(gauge::trajectory_moves(integrator, 0.5, steps));
    const gauge::Energy end = dynamics->energy();
    dynamics->revert();
    return end.kinetic - start.kinetic + end.action - start.action;
  };
  for (const Integrator integrator : kIntegrators) {
    CAPTURE(theory.group, theory.c0, integrator);
    check_near(std::log2(error(integrator, 24) / error(integrator, 48)),
               integrator == Integrator::omelyan4 ? 4 : 2, 0.05);
  }
}

TEST_CASE("many small steps in single precision don't bias dH", "[gauge]") {
  constexpr int kTrajectories = 4;
  const gauge::Theory theory{.size = {8, 8, 8, 8}};
  const auto single = gauge::Dynamics::create(world(), theory, Precision::fp32);
  gauge::Hmc coarse(*single, theory, {});
  for (int i = 0; i < 4; ++i) {
    coarse.update(i, true);
  }
  // With these steps, the integrator's own error is below the rounding.
  gauge::Hmc fine(*single, theory, {.steps = 24, .seed = 2});
  double sum = 0;
  for (int i = 0; i < kTrajectories; ++i) {
    sum += fine.update(i).delta_h;
  }
  check_near(sum / kTrajectories / static_cast<double>(exec::volume(theory.size)), 0, 1.5e-7);
}

TEST_CASE("a rejected trajectory, even one of NaN, leaves the links as they were", "[gauge]") {
  const gauge::Theory theory = small_theory(Group::su3, gauge::kWilson);
  const auto dynamics = warm(theory);
  const std::vector<double> links = dynamics->links().links;
  for (const double length : {5.0, 1e200}) {
    const gauge::Trajectory trajectory =
        gauge::Hmc(*dynamics, theory, {Integrator::leapfrog, length, 2}).update(0, true);
    CHECK_FALSE(trajectory.accepted);
    CHECK(trajectory.plaquette == dynamics->plaquette());
    CHECK(dynamics->links().links == links);
  }
}

TEST_CASE("exp(-dH) averages to 1, and a coarse step still samples the right measure", "[gauge]") {
  // The strong-coupling series, whose next terms are under 1e-4: I2(beta) / I1(beta) + 4 u^5 for
  // SU(2), where u is that ratio, and beta / 18 + beta^2 / 216 for SU(3).
  const double u = std::cyl_bessel_i(2, 0.6) / std::cyl_bessel_i(1, 0.6);
  const auto [group, beta, plaquette] =
      GENERATE_COPY(std::tuple{Group::su2, 0.6, u + 4 * std::pow(u, 5)},
                    std::tuple{Group::su3, 1.0, 1.0 / 18 + 1.0 / 216});
  const gauge::RunResult result =
      gauge::run(world(), {.theory = {group, {3, 3, 3, 4}, beta},
                           .hmc = {.integrator = Integrator::leapfrog, .length = 1.5, .steps = 4},
                           .start = "hot",
                           .updates = 1200,
                           .discard = 50});
  CAPTURE(group, result.acceptance);
  CHECK((result.acceptance > 0.4 && result.acceptance < 0.9));
  check_near(result.exp_minus_delta_h.mean, 1, 3.5 * result.exp_minus_delta_h.error);
  CHECK(result.exp_minus_delta_h.error < 0.08);
  check_near(result.plaquette.mean, plaquette, 3.5 * result.plaquette.error);
  CHECK(result.plaquette.error < 2e-3);
}

TEST_CASE("the defaults thermalise from either start, and accept well", "[gauge]") {
  const gauge::Theory theory = GENERATE(gauge::Theory{Group::su3, {4, 4, 4, 4}, 5.0},
                                        gauge::Theory{Group::su2, {4, 4, 4, 4}, 0.4, gauge::kDbw2});
  const auto from = [&](const std::string& start) {
    const gauge::RunResult result = gauge::run(world(), {.theory = theory,
                                                         .update = gauge::Update::hmc,
                                                         .start = start,
                                                         .updates = 110,
                                                         .discard = 50});
    CHECK(result.acceptance > 0.75);
    CHECK((result.history.warm_up_updates > 0 && result.history.warm_up_updates < 20));
    return result.plaquette;
  };
  const stats::Estimate cold = from("cold");
  const stats::Estimate hot = from("hot");
  check_near(cold.mean, hot.mean, 4 * std::hypot(cold.error, hot.error));
  CHECK(cold.error < 0.01);
}

}  // namespace
}  // namespace lockstep::test
