/// Tests a link field that is larger than a 32-bit index of its 16-byte words could reach.

#include "gauge/backends/factories.hpp"
#include "lockstep/gauge/heatbath.hpp"
#include "support/catch.hpp"
#include "support/harness.hpp"

namespace lockstep::test {
namespace {

TEST_CASE("the heatbath updates a field of more than 64 GiB", "[.][large-field]") {
  // The last eighth of these 72 GiB lies past the limit.
  const gauge::Theory theory{gauge::Group::su3, {128, 128, 128, 96}, 6};
  const comm::Context context = alone();
  if (context.device().backend() != exec::Backend::cuda ||
      context.free_device_bytes() < 78'000'000'000) {
    skip("a field of 72 GiB needs a GPU of 80 GB");
    return;
  }
  // No copy on the host is made, so the engine is created without the check that one would fit.
  const gauge::LatticeSetup setup{
      &context, theory, {theory.size, {}, context.ranks()}, gauge::heatbath_storage(theory)};
  const auto large = exec::with_launcher(context.device(), [&]<class Launcher>(Launcher) {
    return gauge::HeatbathFactory<Launcher, gauge::SU3<double>>::create(setup);
  });
  CHECK(large->plaquette() == 1);
  const auto small = gauge::Heatbath::create(context, {gauge::Group::su3, {32, 32, 32, 32}, 6},
                                             gauge::Precision::fp64);
  // Links that shared an address would be updated twice, and stray from the small lattice's mean.
  for (gauge::Heatbath* heatbath : {large.get(), small.get()}) {
    heatbath->sweep(1, 0);
  }
  const double plaquette = large->plaquette();
  CHECK(std::abs(plaquette - small->plaquette()) < 3e-4);
  large->overrelax(1);
  CHECK(std::abs(large->plaquette() - plaquette) < 1e-13);
}

}  // namespace
}  // namespace lockstep::test
