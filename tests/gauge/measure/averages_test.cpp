/// What the averages leave out, and which figures are withheld.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <filesystem>

#include "gauge/bridge.hpp"
#include "lockstep/gauge/ensemble.hpp"
#include "lockstep/gauge/run.hpp"
#include "support/catch.hpp"

namespace lockstep::test {
namespace {

gauge::Theory plane_of_u1(int extent, double beta) {
  return {gauge::Group::u1, {extent, 1, 1, extent}, beta, gauge::kWilson, {2}};
}

std::string all_warnings(const std::vector<std::string>& warnings) {
  return fmt::format("{}", fmt::join(warnings, "\n"));
}

TEST_CASE("with nothing said of thermalisation, the plaquette is the exact one", "[gauge]") {
  const gauge::RunResult result =
      gauge::run(alone(1), {.theory = plane_of_u1(48, 2),
                            .update = GENERATE(gauge::Update::heatbath, gauge::Update::hmc),
                            .start = GENERATE("cold", "hot"),
                            .updates = 150});
  CHECK(result.discarded > 0);
  CHECK(result.discarded >= result.history.warm_up_updates);
  CHECK(result.plaquette.error < 0.002);
  check_near(result.plaquette.mean, std::cyl_bessel_i(1, 2) / std::cyl_bessel_i(0, 2),
             4 * result.plaquette.error);
}

TEST_CASE("a chain that isn't in equilibrium has no averages", "[gauge]") {
  gauge::RunSettings settings{.theory = plane_of_u1(32, 2),
                              .hmc = {.length = 0.1},
                              .start = "hot",
                              .updates = GENERATE(3, 40),
                              .loops_every = 1,
                              .loops = {.r_max = 1, .t_max = 1}};
  const gauge::RunResult result = gauge::run(world(), settings);
  CHECK(result.discarded == settings.updates);
  CHECK(std::isnan(result.plaquette.mean));
  CHECK(std::isnan(result.polyakov.modulus.mean));
  CHECK(result.loops.value_or(gauge::LoopResult{.configurations = 1}).configurations == 0);
  check_mentions(all_warnings(result.warnings), "isn't seen to be in equilibrium");

  settings.discard = 0;
  settings.start = "cold";
  settings.hmc.length = 1;
  const gauge::RunResult told = gauge::run(world(), settings);
  CHECK(told.history.warm_up_updates > 0);
  CHECK(told.discarded == told.history.warm_up_updates);
}

TEST_CASE("HMC's own steps grow where they are rejected, alike after a resume", "[gauge]") {
  const Scratch scratch;
  // Without the warm-up, the steps that suit equilibrium are too few for a cold start.
  gauge::RunSettings settings{.theory = plane_of_u1(64, 2),
                              .hmc = {.integrator = gauge::Integrator::leapfrog},
                              .warm_up = false,
                              .updates = 30};
  const gauge::RunResult whole = gauge::run(world(), settings);
  CHECK(whole.steps > whole.settings.hmc.steps);
  CHECK(whole.acceptance > 0.5);
  settings.checkpoints = {.output = scratch / "run.h5", .resume = true};
  for (const std::uint64_t updates : {3, 6}) {
    settings.updates = updates;
    gauge::run(world(), settings);
  }
  settings.updates = 30;
  CHECK(gauge::run(world(), settings).digest == whole.digest);

  settings.checkpoints = {};
  settings.hmc.steps = *whole.settings.hmc.steps;
  settings.updates = 10;
  const gauge::RunResult fixed = gauge::run(world(), settings);
  CHECK(fixed.steps == settings.hmc.steps);
  check_mentions(all_warnings(fixed.warnings), "leave out --steps");
  CHECK((fixed.acceptance == 0 && std::isnan(fixed.plaquette.mean)));
}

TEST_CASE("a frozen topological charge has no error and no susceptibility", "[gauge]") {
  const double beta = GENERATE(1, 20);
  const gauge::RunResult result = gauge::run(alone(1), {.theory = plane_of_u1(8, beta),
                                                        .updates = 100,
                                                        .flow_every = 2,
                                                        .flow = {.step = 0.1, .until = 0.1}});
  const gauge::FlowResult flow = result.flow.value_or(gauge::FlowResult{});
  const bool is_frozen = beta > 1;
  CHECK(flow.is_frozen == is_frozen);
  CHECK(std::isnan(flow.susceptibility.at(1).mean) == is_frozen);
  CHECK(std::isnan(flow.charge.at(1).error) == is_frozen);
  CHECK(std::isnan(flow.charge.at(1).tau) == is_frozen);
  CHECK((all_warnings(result.warnings).find("frozen") != std::string::npos) == is_frozen);
  CHECK(flow.energy.at(1).error > 0);
}

TEST_CASE("a list of kept files averages what their run did, in whatever order they come",
          "[gauge]") {
  const Scratch scratch;
  const auto [format, ending] = GENERATE(std::pair{gauge::SaveFormat::hdf5, "h5"},
                                         std::pair{gauge::SaveFormat::nersc, "nersc"},
                                         std::pair{gauge::SaveFormat::openqcd, "openqcd"});
  gauge::RunSettings settings{.theory = {.size = {2, 2, 2, 4}, .beta = 5},
                              .start = "hot",
                              .updates = 24,
                              .save_every = 3,
                              .save_format = format,
                              .checkpoints = {.output = scratch / "run.h5", .resume = true},
                              .loops_every = 3};
  gauge::run(world(), settings);
  // The last word on thermalisation is the run file's.
  settings.discard = 10;
  const gauge::RunResult run = gauge::run(world(), settings);
  gauge::EnsembleSettings list{.loops = gauge::LoopSettings()};
  for (int update = 3; update <= 24; update += 3) {
    list.paths.push_back(scratch / fmt::format("run.{:06}.{}", update, ending));
  }
  if (format != gauge::SaveFormat::openqcd) {
    std::ranges::rotate(list.paths, list.paths.begin() + 5);
    list.paths.push_back(scratch / "run.h5");
  }
  const gauge::EnsembleResult files = gauge::measure_files(world(), list);
  CHECK(files.discarded == 3);
  const stats::Estimate found = files.loops.value_or(gauge::LoopResult{}).loops.at(0).at(0);
  const stats::Estimate expected = run.loops.value_or(gauge::LoopResult{}).loops.at(0).at(0);
  CHECK((found.mean == expected.mean && found.error == expected.error));

  list.discard = 1;
  CHECK(gauge::measure_files(world(), list).loops.value_or(gauge::LoopResult{}).configurations ==
        7);
}

TEST_CASE("a flow step that would be unstable gives the stable flow", "[gauge]") {
  const Scratch scratch;
  gauge::write_configuration(world(), scratch / "file", configuration_of(sample_lattice(0)));
  const auto flowed = [&](const gauge::FlowSettings& flow) {
    return gauge::measure_files(world(), {.paths = {scratch / "file"}, .flow = flow})
        .flow.value_or(gauge::FlowResult{});
  };
  const gauge::FlowResult fine = flowed({.step = 0.01, .until = 0.6, .reference = 0.02});
  const gauge::FlowResult coarse = flowed({.step = 0.3, .until = 0.6, .reference = 0.02});
  check_near(coarse.t0.mean / fine.t0.mean, 1, 1e-3);
  check_near(coarse.energy.back().mean / fine.energy.back().mean, 1, 1e-3);
  const gauge::FlowResult sparse = flowed({.step = 0.3, .interval = 0.3, .until = 0.6});
  CHECK(sparse.t.size() == 3);
  check_near(sparse.energy.back().mean / fine.energy.back().mean, 1, 1e-3);
}

TEST_CASE("a run's flows go on past their scales by themselves, alike after a resume", "[gauge]") {
  const Scratch scratch;
  gauge::RunSettings settings{.theory = {gauge::Group::su2, {4, 4, 4, 4}, 1.8},
                              .updates = 8,
                              .discard = 2,
                              .flow_every = 1,
                              .flow = {.step = 0.04, .reference = 0.05}};
  const gauge::FlowResult own = gauge::run(world(), settings).flow.value_or(gauge::FlowResult{});
  CHECK(own.t.back() < 2 * std::max(own.t0.mean, own.w0.mean * own.w0.mean));
  settings.checkpoints = {.output = scratch / "run.h5", .resume = true};
  settings.updates = 3;
  gauge::run(world(), settings);
  settings.updates = 8;
  CHECK(gauge::run(world(), settings).flow.value_or(gauge::FlowResult{}).digest == own.digest);

  settings.checkpoints = {};
  settings.flow.until = 0.8;
  const gauge::FlowResult fixed = gauge::run(world(), settings).flow.value_or(gauge::FlowResult{});
  check_near(own.t0.mean, fixed.t0.mean, 1e-14);
  check_near(own.w0.error, fixed.w0.error, 1e-12);
}

}  // namespace
}  // namespace lockstep::test
