/// The files in files/7ee8327/gauge. The expected values are those of that commit's unbroken runs.
/// They hold to rounding, since another maths library or a GPU draws the noise a little
/// differently.
#include <filesystem>

#include "gauge/bridge.hpp"
#include "lockstep/gauge/ensemble.hpp"
#include "lockstep/gauge/run.hpp"
#include "support/catch.hpp"

namespace lockstep::test {
namespace {

void copy_released_gauge_files(const Scratch& scratch) {
  world().ranks().on_root([&] {
    std::filesystem::copy(
        environment("LOCKSTEP_TEST_FILES", LOCKSTEP_TEST_FILES) + "/7ee8327/gauge", scratch / "");
  });
}

TEST_CASE("released gauge runs go on with the streams that they had", "[gauge]") {
  constexpr double kHmcPlaquette = 0.6013390871966483;
  const Scratch scratch;
  copy_released_gauge_files(scratch);
  const gauge::RunResult hmc =
      gauge::run(world(), {.checkpoints = {.output = scratch / "hmc.h5", .resume = true}});
  CHECK(hmc.effort.resumed_at == 2);
  check_near(hmc.history.plaquette.at(7), kHmcPlaquette, 1e-9);
  const gauge::RunResult kept =
      gauge::run(world(), {.start = scratch / "hmc.000002.h5", .updates = 6});
  check_near(kept.history.plaquette.at(5), kHmcPlaquette, 1e-9);

  // It is resumed twice, so that the second time reads what the first has written.
  gauge::RunSettings heatbath{.updates = 6,
                              .checkpoints = {.output = scratch / "heatbath.h5", .resume = true}};
  CHECK_FALSE(gauge::run(world(), heatbath).settings.discard->has_value());
  heatbath.updates = 8;
  heatbath.discard = 7;
  const gauge::RunResult result = gauge::run(world(), heatbath);
  // NOLINTNEXTLINE(modernize-use-std-numbers): it is near 1 / sqrt(pi) by chance.
  check_near(result.plaquette.mean, 0.5636219329953754, 1e-9);
  check_near(result.flow.value_or(gauge::FlowResult{}).energy.at(2).mean, 0.8156545553364782, 1e-9);
}

TEST_CASE("released configurations open, and state their beta where they can", "[gauge]") {
  const Scratch scratch;
  copy_released_gauge_files(scratch);
  for (const char* name :
       {"heatbath.h5", "heatbath.000004.nersc", "heatbath.ildg", "heatbath.openqcd"}) {
    CAPTURE(name);
    const gauge::LoadedFile file = gauge::read_configuration(world(), scratch / name);
    check_near(file.observables.plaquette, 0.6585698332937593, 1e-14);
    if (file.format != "openqcd") {
      CHECK(gauge::run(world(), {.start = scratch / name, .updates = 0}).settings.theory.beta ==
            5.7);
    }
  }
}

TEST_CASE("released flows and loops go on with a longer list", "[gauge]") {
  const Scratch scratch;
  copy_released_gauge_files(scratch);
  const std::vector paths{scratch / "heatbath.000002.nersc", scratch / "heatbath.000004.nersc"};
  const gauge::EnsembleResult flow = gauge::measure_files(
      world(), {.paths = paths,
                .flow = gauge::FlowSettings(),
                .checkpoints = {.output = scratch / "flow.h5", .resume = true}});
  CHECK(flow.effort.resumed_at == 1);
  check_near(flow.flow.value_or(gauge::FlowResult{}).energy.at(10).mean, 0.07946262443766684,
             1e-13);
  const gauge::EnsembleResult loops = gauge::measure_files(
      world(), {.paths = paths,
                .loops = gauge::LoopSettings(),
                .checkpoints = {.output = scratch / "loops.h5", .resume = true}});
  CHECK(loops.effort.resumed_at == 1);
  check_near(loops.loops.value_or(gauge::LoopResult{}).loops.at(0).at(0).mean, 0.6507746615879142,
             1e-14);
}

}  // namespace
}  // namespace lockstep::test
