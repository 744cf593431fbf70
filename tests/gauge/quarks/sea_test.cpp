/// HMC with quarks: its forces, its heatbaths, its chains and their tuning.
#include <numeric>

#include "gauge/quarks/samples.hpp"
#include "gauge/quarks/sea/sea_action.hpp"
#include "gauge/run/step_tuning.hpp"
#include "lockstep/gauge/heatbath.hpp"
#include "lockstep/gauge/run.hpp"
#include "support/catch.hpp"

namespace lockstep::test {
namespace {

TEST_CASE("Zolotarev's approximation keeps its error, and each covariance inverts its action",
          "[gauge][quarks]") {
  const auto sum = [](const std::vector<gauge::Pole>& poles, double x) {
    double total = 0;
    for (const gauge::Pole& pole : poles) {
      total += pole.residue / (x + pole.shift);
    }
    return total;
  };
  const auto covariance = [&](const gauge::DeterminantFactor& factor, double x) {
    const gauge::Covariance& c = factor.covariance;
    return c.constant + x * (c.linear + sum(c.terms, x));
  };
  const gauge::Rational r = gauge::inverse_square_root(1e-6, 25, 1e-8);
  const gauge::DeterminantFactor strange = gauge::one_flavour_factor({1e-6, 25}, 1e4);
  const auto light = gauge::two_flavour_factors({0.3, 0, 0.03});
  REQUIRE(light.size() == 3);
  double worst = 0;
  for (int i = 0; i <= 1000; ++i) {
    const double x = 1e-6 * std::pow(25e6, i / 1000.0);
    worst = std::max(worst, std::abs(1 - std::sqrt(x) * r(x)));
    check_near((r.factor + sum(strange.action, x)) * covariance(strange, x), 1, 1e-12);
    check_near(covariance(light[0], x) * covariance(light[1], x) * covariance(light[2], x) / x, 1,
               1e-12);
    check_near((1 + sum(light[1].action, x)) * covariance(light[1], x), 1, 1e-12);
  }
  // One degree less would be too few, and each gains a factor of 2.7.
  CHECK((worst <= 1e-8 && worst > 3e-9));
  check_mentions(message_of<InputError>([] { gauge::inverse_square_root(1e-30, 1, 1e-8); }),
                 "poles");
  check_mentions(message_of<InputError>([] { gauge::two_flavour_factors({0.1, 0.1}); }), "once");
}

/// The momenta after one kick by the quarks alone, and the action's slope along them.
struct QuarkKick {
  std::vector<double> force;
  double slope = 0;
  double force2 = 0;
};

QuarkKick kick_by_quarks(const comm::Context& context, const QuarkSample& sample,
                         const gauge::SeaQuarks& quarks, const comm::Split& split,
                         gauge::Precision precision, bool finds_slope) {
  constexpr double kTime = 1e-4;
  const auto dynamics =
      gauge::dynamics_without_action(context, theory_of(sample.whole), precision, split);
  dynamics->add_term(std::make_unique<gauge::SeaAction>(context, *dynamics, quarks, split), 1);
  dynamics->set_links(configuration_of(sample.whole, split, context), gauge::Unitarity::restored);
  dynamics->refresh_action(1, 0);
  dynamics->evolve(std::array{gauge::Move{.kick = 1, .level = 1}});
  QuarkKick kick{dynamics->momenta()};
  for (int side = -1; side <= 1 && finds_slope; side += 2) {
    dynamics->evolve(std::array{gauge::Move{.drift = side * kTime}});
    const gauge::Energy energy = dynamics->energy();
    kick.slope += side * energy.action / (2 * kTime);
    kick.force2 = 2 * energy.kinetic;
    dynamics->revert();
  }
  return kick;
}

TEST_CASE("each force of the quarks is the derivative of its action", "[gauge][quarks]") {
  const int number = GENERATE(range(0, kQuarkSamples));
  CAPTURE(number);
  const QuarkSample sample = quark_sample(number);
  gauge::SeaQuarks quarks{.action = sample.action(), .hasenbusch = std::vector{number % 2 * 0.4}};
  // The rational function of the force is that of the action to a part in 10^4.
  const bool has_strange = number == kQuarkSamples - 1;
  if (has_strange) {
    quarks.kappa_strange = 0.1;
    quarks.strange_min = 0.01;
  }
  const comm::Context single = alone(1);
  const QuarkKick lone = kick_by_quarks(single, sample, quarks, {}, gauge::Precision::fp64, true);
  check_near(lone.slope / lone.force2, -1, has_strange ? 3e-4 : 1e-6);

  // Along its own direction a force would hide a missing part, so another field's is tried too.
  const auto dynamics =
      gauge::dynamics_without_action(single, theory_of(sample.whole), gauge::Precision::fp64);
  gauge::SeaAction action(single, *dynamics, quarks, {});
  dynamics->set_links(configuration_of(sample.whole, {}, single), gauge::Unitarity::restored);
  action.refresh(1, 0);
  dynamics->draw_momenta(2, 0);
  const std::vector<double> direction = dynamics->momenta();
  double slope = 0;
  for (const double time : {-1e-4, 1e-4}) {
    reference::Lattice moved = sample.whole;
    moved.drift(direction, time);
    dynamics->set_links(configuration_of(moved, {}, single), gauge::Unitarity::restored);
    slope += action.value(0) / (2 * time);
  }
  check_near(std::inner_product(direction.begin(), direction.end(), lone.force.begin(), slope), 0,
             (has_strange ? 1e-3 : 1e-5) * std::sqrt(lone.force2));

  const std::vector<comm::Split> splits = quark_splits(sample.whole.size());
  for (const comm::Split& split : {splits.front(), splits[2 + number % (splits.size() - 2)]}) {
    CHECK((kick_by_quarks(world(), sample, quarks, split, gauge::Precision::fp64, false).force ==
           own_part(lone.force, {sample.whole.size(), split, world().ranks()})));
  }
  if (number == 0) {
    CHECK(largest_difference(
              kick_by_quarks(single, sample, quarks, {}, gauge::Precision::fp32, false).force,
              lone.force) < 1e-4);
  }
}

gauge::RunSettings small_sea(std::uint64_t updates) {
  gauge::RunSettings settings{.theory = gauge::Theory{gauge::Group::su2, {4, 2, 2, 2}, 2},
                              .hmc = {.length = 0.3},
                              .updates = updates};
  settings.quarks = {.action = {0.13, 1.2}, .hasenbusch = std::vector{0.3}};
  return settings;
}

TEST_CASE("a chain with quarks tunes and goes on alike, on any ranks and from any file",
          "[gauge][quarks]") {
  const Scratch scratch;
  const gauge::RunResult whole = gauge::run(alone(), small_sea(6));
  const gauge::Reversibility miss = whole.reversibility.value_or(gauge::Reversibility{1, 1});
  CHECK((miss.delta_h < 1e-6 && miss.links < 1e-8 && miss.links > 0));
  CHECK(whole.solver_iterations > 100);

  gauge::RunSettings first = small_sea(3);
  first.checkpoints.output = scratch / "run.h5";
  first.save_every = 3;
  first.save_format = gauge::SaveFormat::nersc;
  first.quarks.check_reversibility = false;
  CHECK_FALSE(gauge::run(world(), first).reversibility);
  const gauge::RunResult rest = gauge::run(
      world(), {.updates = 6, .checkpoints = {.output = scratch / "run.h5", .resume = true}});
  CHECK(rest.digest == whole.digest);
  CHECK(rest.history.solver_iterations == whole.history.solver_iterations);
  CHECK(rest.steps == whole.steps);

  gauge::RunSettings onward{.start = scratch / "run.000003.nersc", .updates = 3};
  onward.quarks.check_reversibility = false;
  const gauge::RunResult continued = gauge::run(world(), onward);
  CHECK(continued.history.delta_h ==
        std::vector(whole.history.delta_h.begin() + 3, whole.history.delta_h.end()));
  CHECK(continued.steps == whole.steps);

  // A run that drops the quarks takes neither their options nor their algorithm from the file.
  const gauge::RunResult quenched =
      gauge::run(world(), {.start = onward.start, .updates = 1, .quarks = {.action = {0.0}}});
  CHECK(quenched.settings.update == gauge::Update::heatbath);
}

TEST_CASE("a trajectory that can't be solved is named, and the chain before it is saved",
          "[gauge][quarks]") {
  const Scratch scratch;
  gauge::RunSettings settings = small_sea(1);
  settings.checkpoints.output = scratch / "run.h5";
  settings.quarks.check_reversibility = false;
  const reduce::Digest digest = gauge::run(world(), settings).digest;
  settings.checkpoints.resume = true;
  gauge::RunSettings failing = settings;
  failing.updates = 2;
  failing.quarks.solver.max_iterations = 3;
  check_mentions(message_of<gauge::ExceptionalField>([&] { gauge::run(world(), failing); }),
                 "trajectory 2: the Dirac operator at kappa 0.13 can't be inverted");
  CHECK(gauge::run(world(), settings).digest == digest);

  gauge::RunSettings narrow = small_sea(1);
  narrow.quarks = {.kappa_strange = 0.12, .strange_min = 0.1, .strange_max = 1};
  check_mentions(message_of<gauge::ExceptionalField>([&] { gauge::run(world(), narrow); }),
                 "outside --strange-min 0.1 and --strange-max 1");
}

TEST_CASE("settings of quarks that conflict or do nothing are refused", "[gauge][quarks]") {
  const auto refusal = [](const gauge::SeaQuarks& quarks,
                          gauge::Update update = gauge::Update::hmc) {
    gauge::RunSettings settings = small_sea(1);
    settings.hmc = {};
    settings.update = update;
    settings.quarks = quarks;
    return message_of<InputError>([&] { gauge::run(world(), settings); });
  };
  check_mentions(refusal({.action = {0.1}}, gauge::Update::heatbath), "heatbath has no quarks");
  check_mentions(refusal({.action = {.csw = 1}}), "--csw has no effect without --kappa");
  check_mentions(refusal({.action = {0.1}, .strange_min = 0.1}), "without --kappa-strange");
}

TEST_CASE("the steps are steered to 85% acceptance, and then hold still", "[gauge][quarks]") {
  // In equilibrium dH is normal, with a variance of twice its mean, and accepted at erfc(rms /
  // 8^0.5).
  const auto [integrator, order] = GENERATE(std::pair{gauge::Integrator::omelyan2, 2},
                                            std::pair{gauge::Integrator::omelyan4, 4});
  const double ideal = GENERATE(12.0, 90.0);
  gauge::RunSettings settings = small_sea(0);
  settings.hmc = {.integrator = integrator, .steps = 30};
  std::mt19937 random(1);
  double acceptance = 0;
  constexpr int kChains = 50;
  for (int chain = 0; chain < kChains; ++chain) {
    gauge::ChainState state{.tuned_steps = 30};
    const auto width = [&, power = order] {
      return 0.378 * std::pow(ideal / state.tuned_steps, power);
    };
    for (std::uint64_t index = 0; index < 100; ++index) {
      const double delta_h = std::normal_distribution(width() * width() / 2, width())(random);
      const bool changes =
          gauge::tune_steps(settings, {.delta_h = delta_h, .accepted = true}, index, state);
      REQUIRE((index < 60 || !changes));
    }
    const double own = std::erfc(width() / std::sqrt(8.0));
    check_near(own, 0.85, 0.09);
    acceptance += own / kChains;
  }
  check_near(acceptance, 0.85, 0.015);
}

/// On 2^4 the determinants pull the Polyakov loop well away from zero, where it lies without them.
/// The quarks are so heavy that quenched fields, reweighted, still give its mean.
TEST_CASE("2+1 flavours sample the gauge action times the dense determinants", "[.long][quarks]") {
  constexpr double kLight = 0.08;
  constexpr double kStrange = 0.09;
  const gauge::Theory theory{gauge::Group::su2, {2, 2, 2, 2}, 1};
  const auto heatbath = gauge::Heatbath::create(world(), theory, gauge::Precision::fp64);
  std::vector<double> weighted;
  for (int i = 0; i < 1500; ++i) {
    const double loop = heatbath->update(1, i, 1).polyakov.real();
    reference::Lattice plain(2, theory.size, 0, 1);
    plain.set_numbers(heatbath->links().links);
    const auto log_det = [&](double kappa) {
      return reference::PlainDirac(plain, {kappa, 1}).log_det();
    };
    const double weight = std::exp(2 * log_det(kLight) + log_det(kStrange));
    weighted.insert(weighted.end(), {weight, weight * loop});
  }
  const stats::Estimate exact =
      stats::estimate(weighted, 2, [](auto means) { return means[1] / means[0]; });

  gauge::RunSettings settings{.theory = theory, .hmc = {.length = 2}, .updates = 600};
  settings.quarks = {.action = {kLight, 1},
                     .kappa_strange = kStrange,
                     .hasenbusch = std::vector{1.0},
                     .strange_min = 0.1,
                     .strange_max = 4,
                     .solver = {krylov::Precision::fp64}};
  const gauge::RunResult run = gauge::run(world(), settings);
  const stats::Estimate found =
      stats::estimate(std::span(run.history.polyakov_re).subspan(run.discarded));
  const double error = std::hypot(found.error, exact.error);
  CHECK(exact.mean > 5 * error);
  check_near(found.mean, exact.mean, 3 * error);
  check_near(run.exp_minus_delta_h.mean, 1, 4 * run.exp_minus_delta_h.error);
}

TEST_CASE("two flavours give the published plaquettes on 4^4", "[.published][quarks]") {
  const auto [kappa, csw, published] =
      GENERATE(std::tuple{0.138, 1.76, 0.5904}, std::tuple{0.15, 0.0, 0.5730});
  gauge::RunSettings settings{.theory = gauge::Theory{.size = {4, 4, 4, 4}, .beta = 5.6},
                              .updates = 600};
  settings.quarks = {.action = {kappa, csw}, .hasenbusch = std::vector{0.0}};
  const gauge::RunResult run = gauge::run(world(), settings);
  CHECK(run.plaquette.error < 0.002);
  check_near(run.plaquette.mean, published, 3 * std::hypot(run.plaquette.error, 0.0002));
  check_near(run.exp_minus_delta_h.mean, 1, 4 * run.exp_minus_delta_h.error);
}

}  // namespace
}  // namespace lockstep::test
