/// Runs with fixed ends, twists and large groups: the same bits on any grid, and across resumes.
#include "gauge/bridge.hpp"
#include "lockstep/error.hpp"
#include "lockstep/gauge/ensemble.hpp"
#include "lockstep/gauge/run.hpp"
#include "support/catch.hpp"

namespace lockstep::test {
namespace {

using gauge::Boundary;
using gauge::Group;
using gauge::Update;

gauge::RunSettings brief_run(const gauge::Theory& theory, Update update) {
  gauge::RunSettings settings{.theory = theory,
                              .update = update,
                              .updates = 2,
                              .discard = 0,
                              .flow_every = 2,
                              .flow = {.until = 0.02},
                              .loops_every = 2};
  settings.hmc.length.set_default(0.1);
  settings.overrelax.set_default(1);
  return settings;
}

/// The digests of the chain, the flow and the loops.
std::array<std::string, 3> three_digests(const gauge::RunResult& result) {
  return {result.digest.hex(), result.flow.value_or(gauge::FlowResult{}).digest.hex(),
          result.loops.value_or(gauge::LoopResult{}).digest.hex()};
}

TEST_CASE("no grid, kind of halo or resume changes a run with ends, a twist or many colours",
          "[gauge][kernels]") {
  const gauge::Theory theory = GENERATE(
      filter([](const gauge::Theory& one) { return has_group(colours(one.group)); },
             values<gauge::Theory>(
                 {{Group::su3, {4, 4, 2, 6}, 6, 1, {4, Boundary::sf, {.xy = 1}}, {0.9, 1.1}},
                  {Group::su2, {2, 4, 2, 4}, 3, 1, {4, Boundary::open_sf}},
                  {Group::su4, {4, 2, 1, 4}, 20, 1, {3, Boundary::sf_orbifold}},
                  {Group::su5, {4, 2, 1, 4}, 30, 1, {3, Boundary::periodic, {.xt = 2}}}})));
  gauge::RunSettings settings = brief_run(theory, GENERATE(Update::heatbath, Update::hmc));
  if (theory.group == Group::su5) {
    settings.loops.multilevel = 2;
  } else if (settings.update == Update::hmc) {
    settings.theory.c0 = gauge::kSymanzik;
  }
  CAPTURE(describe_lattice(theory), *settings.update);
  const auto expected = three_digests(gauge::run(alone(), settings));
  const std::vector<comm::Coords> grids = all_grids(theory.size);
  for (std::size_t i = 0; i < grids.size(); ++i) {
    settings.split = {.grid = grids[i], .halo_everywhere = i == 0, .remote_neighbours = i % 2 == 0};
    CAPTURE(grids[i]);
    CHECK(three_digests(gauge::run(world(), settings)) == expected);
  }

  const Scratch scratch;
  settings.split = {};
  settings.checkpoints.output = scratch / "run.h5";
  settings.updates = 1;
  gauge::run(world(), settings);
  gauge::RunSettings rest{.updates = 2, .checkpoints = settings.checkpoints};
  rest.checkpoints.resume = true;
  CHECK(three_digests(gauge::run(world(), rest)) == expected);
}

TEST_CASE("a kept configuration carries its ends and its twist into the next run", "[gauge]") {
  const Scratch scratch;
  const gauge::Theory theory{
      Group::su3, {2, 2, 2, 4}, 6, 1, {4, Boundary::sf, {.yz = 2}, {}, 0.1, 0.2}, {0.9, 1.1}};
  const auto [format, ending] = GENERATE(std::pair{gauge::SaveFormat::hdf5, "h5"},
                                         std::pair{gauge::SaveFormat::nersc, "nersc"});
  const gauge::RunResult whole = gauge::run(world(), {.theory = theory,
                                                      .updates = 2,
                                                      .save_every = 1,
                                                      .save_format = format,
                                                      .checkpoints = {scratch / "run.h5"}});
  gauge::RunSettings next{.start = scratch / ("run.000001." + std::string(ending)), .updates = 1};
  CHECK(gauge::run(world(), next).history.action_derivative.at(0) ==
        whole.history.action_derivative.at(1));

  next.theory.geometry.boundary = Boundary::sf_orbifold;
  CHECK(gauge::run(world(), next).history.plaquette.at(0) != whole.history.plaquette.at(1));
  next.theory.geometry.eta = 0.2;
  check_mentions(message_of<InputError>([&] { gauge::run(world(), next); }),
                 "eta 0.1, nu 0.2, twist yz=2, but");
}

TEST_CASE("a run's file without a twist or fixed ends is not read with them", "[gauge]") {
  const Scratch scratch;
  gauge::run(world(),
             {.theory = {.size = {2, 2, 2, 4}}, .updates = 1, .checkpoints = {scratch / "run.h5"}});
  for (const gauge::FileHints& hints :
       {gauge::FileHints{.twist = gauge::Twist{.xy = 1}}, {.boundary = Boundary::open_sf}}) {
    check_mentions(message_of<InputError>(
                       [&] { gauge::read_configuration(world(), scratch / "run.h5", {}, hints); }),
                   "holds su3 on 2x2x2x4, but");
  }
}

TEST_CASE("the flow's reference grows with the colours, unless it is given", "[gauge]") {
  if (!has_group(4)) {
    skip("this build has no SU(4)");
    return;
  }
  const Scratch scratch;
  gauge::RunSettings settings = brief_run({Group::su4, {2, 2, 2, 6}, 11}, Update::heatbath);
  settings.checkpoints.output = scratch / "run.h5";
  CHECK(gauge::run(world(), settings).settings.flow.reference == 0.421875);
  const auto reference = [&](const gauge::FlowSettings& flow) {
    return *gauge::measure_files(world(), {.paths = {scratch / "run.h5"}, .flow = flow})
                .flow.value_or(gauge::FlowResult{})
                .settings.reference;
  };
  CHECK(reference({.until = 0}) == 0.421875);
  CHECK(reference({.until = 0, .reference = 0.3}) == 0.3);
}

}  // namespace
}  // namespace lockstep::test
