/// Histories of typed models, against a serial loop with the same noise and the transfer operator.
#include <fmt/format.h>

#include <numbers>

#include "exec/device/runtime_kernel.hpp"
#include "inflation/reference.hpp"
#include "inflation/typed/gpu_source.hpp"
#include "inflation/typed/typed_process.hpp"
#include "lockstep/error.hpp"
#include "support/catch.hpp"
#include "support/harness.hpp"

namespace lockstep::test {
namespace {

/// Checks the last record's plain moments against the same histories, integrated one by one.
void check_same_histories(const inflation::EnsembleResult& result, const langevin::Chain& chain,
                          double tolerance) {
  const langevin::Averages expected =
      langevin::simulate(chain, static_cast<int>(result.settings.steps->value_or(0)),
                         result.random_key, 0, result.settings.sampling.count->value_or(0));
  REQUIRE(result.plain.size() == expected.plain.size());
  for (std::size_t k = 0; k < expected.plain.size(); ++k) {
    CAPTURE(k);
    check_near(result.plain[k].mean.back(), expected.plain[k].mean,
               tolerance * std::sqrt(expected.plain[k].variance));
  }
  check_near(result.survival.back(), expected.survival, 1e-3);
}

TEST_CASE("typed histories follow their formulas, in both precisions", "[inflation][kernels]") {
  const auto precision = GENERATE(inflation::Precision::fp32, inflation::Precision::fp64);
  const inflation::EnsembleResult result = inflation::run(
      world(),
      {.ensemble =
           {.dt = 0.02, .steps = 20, .guided = false, .precision = precision, .sampling = {3000}},
       .typed = {
           .phi0 = {1, 0.5, -0.3},
           .phi_end = 0.7,
           .formulas = {.fields = {"x", "y", "z"},
                        .drift =
                            "atan(y) - x^2/2, cos(x)/(2 + z) - abs(y), tanh(d) + erf(d); d=y-x",
                        .noise = "0.4*sqrt(1 + y^2), 0.2*exp(-x), 0"},
           .weight_rate = "log(2 + y) + (1 + x^2)^1.5 + max(y, 0.5)^x*sin(z)"}});
  using langevin::Vector;
  const langevin::Chain chain{.start = {1, 0.5, -0.3},
                              .noises = 2,
                              .drift = [](const Vector& x) -> Vector {
                                return {std::atan(x[1]) - x[0] * x[0] / 2,
                                        std::cos(x[0]) / (2 + x[2]) - std::abs(x[1]),
                                        std::tanh(x[1] - x[0]) + std::erf(x[1] - x[0])};
                              },
                              .noise = [](const Vector& x) -> Vector {
                                return {0.4 * std::hypot(1, x[1]), 0.2 * std::exp(-x[0]), 0};
                              },
                              .rate =
                                  [](const Vector& x) {
                                    return std::log(2 + x[1]) + std::pow(1 + x[0] * x[0], 1.5) +
                                           std::pow(std::max(x[1], 0.5), x[0]) * std::sin(x[2]);
                                  },
                              .absorber = 0.7,
                              .dt = 0.02};
  CHECK(result.survival.back() < 0.9);
  check_same_histories(result, chain, precision == inflation::Precision::fp32 ? 1e-3 : 1e-9);
}

/// Slow roll in proper time, for a potential and its slope.
langevin::Chain slow_roll_chain(const std::function<double(double)>& v,
                                const std::function<double(double)>& slope, double start,
                                double dt) {
  using langevin::Vector;
  const auto hubble = [v](const Vector& x) { return std::sqrt(v(x[0]) / 3); };
  return {.start = {start},
          .noises = 1,
          .drift = [=](const Vector& x) -> Vector { return {-slope(x[0]) / (3 * hubble(x))}; },
          .noise = [=](const Vector& x) -> Vector {
            return {std::pow(hubble(x), 1.5) / (2 * std::numbers::pi)};
          },
          .rate = [=](const Vector& x) { return 3 * hubble(x); },
          .dt = dt};
}

void check_against_transfer(const inflation::EnsembleResult& result,
                            const langevin::Transfer& transfer, int steps, double grid_error) {
  const langevin::Vector density = transfer.forward(steps);
  const inflation::Moments& phi = result.weighted[0];
  CHECK(result.verdicts.back() == inflation::Verdict::reliable);
  CHECK(result.guided.back());
  check_within_errors(phi.mean.back(), phi.mean_error.back(), transfer.moments(density).mean);
  check_within_errors(result.log_volume.back(), result.log_volume_error.back(),
                      transfer.log_total(density), grid_error);
}

TEST_CASE("a potential's weight climbs to its cut-off, typed or tabulated",
          "[inflation][kernels]") {
  const Scratch folder;
  std::string rows;
  for (int i = 2; i < 40; ++i) {
    rows += fmt::format("{} {}\n", i * i / 100.0, 0.1 * std::pow(i * i / 100.0, 2));
  }
  folder.write("v.txt", rows);
  const std::string potential = GENERATE(false, true) ? folder / "v.txt" : "0.1*phi^2";
  const inflation::EnsembleResult result = inflation::run(
      world(), {.ensemble = {.dt = 1, .steps = 12, .record_every = 12, .sampling = {8000}},
                .typed = {.potential = potential, .phi0 = 8, .v_max = 10}});
  langevin::Chain chain = slow_roll_chain([](double phi) { return 0.1 * phi * phi; },
                                          [](double phi) { return 0.2 * phi; }, 8, 1);
  chain.absorber = std::numbers::sqrt2;
  const double spacing = (10 - chain.absorber) / 2000;
  check_against_transfer(result, {chain, 10, spacing, 22}, 12, 0.03);
  CHECK(result.at_cutoff.back());
}

TEST_CASE("a hilltop's weight stays on it, between the two ends of inflation", "[inflation]") {
  const inflation::EnsembleResult result =
      inflation::run(world(), {.ensemble = {.dt = 1, .times = {30}, .sampling = {8000}},
                               .typed = {.potential = "0.9*(1 - phi^2/16)^2", .phi0 = 0.5}});
  langevin::Chain chain =
      slow_roll_chain([](double phi) { return 0.9 * std::pow(1 - phi * phi / 16, 2); },
                      [](double phi) { return -0.225 * phi * (1 - phi * phi / 16); }, 0.5, 1);
  chain.absorber = -2 * std::numbers::sqrt2;
  check_against_transfer(result, {chain, -chain.absorber, 4e-3, 22}, 30, 1e-3);
  CHECK(result.warnings.empty());
}

/// Two independent copies of the quartic model, in variables that are turned by 45 degrees.
inflation::EnsembleResult run_turned_quartics(double time) {
  const std::string copies = "; r=(u+v)/sqrt(2); s=(u-v)/sqrt(2)";
  const double noise = std::pow(8e-7 / (3 * std::numbers::pi * std::numbers::pi), 1.0 / 6);
  return inflation::run(world(), {.ensemble = {.dt = 0.04, .times = {time}, .sampling = {20'000}},
                                  .typed = {.phi0 = {std::numbers::sqrt2, 0},
                                            .formulas = {.fields = {"u", "v"},
                                                         .constants = {{"a", noise}},
                                                         .drift = "u, v",
                                                         .noise = "a, a",
                                                         .end_when = "min(r, s) < 0.6" + copies},
                                            .weight_rate = "3/a^2*(1/r + 1/s)" + copies}});
}

TEST_CASE("two fields are guided along their saddle, and not past a pile-up",
          "[inflation][kernels]") {
  langevin::Chain chain = langevin::quartic(1e-7, 1, 0.6);
  chain.dt = 0.04;
  const langevin::Transfer transfer(chain, 1.8, 1e-3, 22);
  const langevin::Vector density = transfer.forward(8);
  const langevin::MeanAndVariance one = transfer.moments(density);
  const inflation::EnsembleResult result = run_turned_quartics(0.32);
  CHECK(result.guided.back());
  CHECK(result.effective_samples.back() > 19'000);
  const auto& [u, v] = std::tie(result.weighted[0], result.weighted[1]);
  check_within_errors(u.mean[0], u.mean_error[0], std::numbers::sqrt2 * one.mean);
  check_within_errors(v.variance[0], v.variance_error[0], one.variance);
  check_within_errors(result.log_volume[0], result.log_volume_error[0],
                      2 * transfer.log_total(density), 1e-4);

  // By t = 0.48 each copy's weight lies on its barrier, where no Gaussian can follow it.
  const inflation::EnsembleResult later = run_turned_quartics(0.48);
  CHECK(later.verdicts[0] == inflation::Verdict::declined);
  CHECK(later.at_cutoff[0]);
  CHECK(std::isnan(later.weighted[0].mean[0]));
}

TEST_CASE("fields with momenta have default times, and plain and guided weights agree",
          "[inflation][kernels]") {
  inflation::QuarticSettings settings{
      .ensemble = {.record_every = 10'000, .guided = false, .sampling = {4096}},
      .typed = {.potential = "2e-4*(phi^2 + 2*chi^2)",
                .model = inflation::PassageModel::ultra_slow_roll,
                .phi0 = {5, 4},
                .formulas = {{"phi", "chi"}}}};
  const inflation::EnsembleResult plain = run(world(), settings);
  settings.ensemble.guided = true;
  const inflation::EnsembleResult guided = run(world(), settings);
  CHECK(plain.variables == std::vector<std::string>{"phi", "chi", "p_phi", "p_chi"});
  CHECK(plain.survival.back() == 1);
  // Slow roll has (phi^2 + chi^2) / 4 e-folds to go, and momenta add about 4%.
  const auto left = [&](int k) { return std::pow(plain.plain[k].mean.back(), 2) / 4; };
  check_near(plain.plain.back().mean.back(), 41.0 / 4 - left(0) - left(1), 0.6);
  CHECK(guided.effective_samples.back() > 4000);
  check_within_errors(guided.log_volume.back(), guided.log_volume_error.back(),
                      plain.log_volume.back(), plain.log_volume_error.back());
}

TEST_CASE("the default step follows a heavy field, and a longer one is warned of", "[inflation]") {
  inflation::QuarticSettings settings{
      .ensemble = {.times = {4e5}, .guided = false, .sampling = {4096}},
      .typed = {.potential = "1e-12*(phi^2 + 400*chi^2)/2",
                .phi0 = {15, 0},
                .formulas = {{"phi", "chi"}}}};
  const inflation::EnsembleResult result = run(world(), settings);
  // A field of mass M settles at the variance 3 H^4 / (8 pi^2 M^2), which lags H by a few percent.
  const double hubble = 1e-6 * result.plain[0].mean[0] / std::sqrt(6.0);
  const double settled =
      3 * std::pow(hubble, 4) / (8 * std::numbers::pi * std::numbers::pi * 4e-10);
  check_near(result.plain[1].variance[0] / settled, 1, 0.08);
  CHECK(result.warnings.empty());
  settings.ensemble.dt = 1e5;
  check_mentions(run(world(), settings).warnings.at(0), "Euler's steps don't follow the model");
}

TEST_CASE("terms that single precision can't hold make the histories double", "[inflation]") {
  const auto precision_for = [](const std::string& drift) {
    return inflation::run(world(),
                          {.ensemble = {.steps = 8, .guided = false, .sampling = {100}},
                           .typed = {.phi0 = 1, .formulas = {.drift = drift, .noise = "0.1"}}})
        .settings.precision;
  };
  CHECK(precision_for("-x^2") == inflation::Precision::fp32);
  CHECK(precision_for("-(1e-30*x)^2*1e60") == inflation::Precision::fp64);
}

TEST_CASE("typed histories that make no sense are refused by name", "[inflation]") {
  for (const auto& [settings, cause] :
       std::vector<std::pair<inflation::QuarticSettings, std::string>>{
           {{.lambda = 1e-9, .typed = {.potential = "phi^2/100", .phi0 = 5}},
            "--lambda has no effect"},
           {{.typed = {.phi0 = 5}}, "--phi0 has no effect without --potential"},
           {{.typed = {.potential = "phi^2", .phi0 = 5}},
            "V is 25 at the start, past the cut-off at 1"},
           {{.typed = {.potential = "phi^2/100", .phi0 = 5, .weight_rate = "1"}},
            "--weight-rate has no effect"},
           {{.ensemble = {.end = 11}, .typed = {.potential = "phi^2/100", .phi0 = 5}},
            "at 11, above the cut-off at 10"},
           {{.typed = {.potential = "(a^2+b^2+c^2)/100",
                       .model = inflation::PassageModel::ultra_slow_roll,
                       .phi0 = {3, 3, 3},
                       .formulas = {{"a", "b", "c"}}}},
            "at most 4"}}) {
    check_mentions(message_of<InputError>([own = settings] { run(world(), own); }), cause);
  }
}

TEST_CASE("NVRTC compiles each kind of typed kernel, which needs no GPU", "[.long]") {
#if LOCKSTEP_WITH_CUDA && __has_include(<nvrtc.h>)
  const std::vector<inflation::Knot> knots =
      inflation::fitted_spline({{1, {1}}, {2, {4}}, {3, {9}}, {5, {25}}});
  const inflation::Formulas single;
  const inflation::Formulas both{{"phi", "chi"}};
  inflation::Equations one({.formulas = &single, .knots = knots});
  inflation::Equations two({.formulas = &both, .potential = "abs(phi)^1.5 + exp(-chi)*atan(phi)"});
  const inflation::Equations::Node margin = two.build("1 - #epsilon");
  for (const std::string& source :
       {history_source(history_tapes(one, {one.number(1), one.number(1)}), false, true),
        history_source(history_tapes(two, {margin, two.number(1)}), true, true),
        passage_source(surface_tapes(two, margin), true),
        branch_source(barrier_tapes(one), false)}) {
    CHECK(exec::compile_cuda(source, 80).starts_with("\177ELF"));
  }
#else
  skip("this build has no NVRTC");
#endif
}

}  // namespace
}  // namespace lockstep::test
