/// The steps of HMC and of the heatbath.

#include <fmt/format.h>

#include <array>
#include <memory>

#include "lockstep/gauge/heatbath.hpp"
#include "lockstep/gauge/hmc.hpp"
#include "tools/steps/steps.hpp"

namespace lockstep::tools {
namespace {

constexpr int kBatchForces = 20;
constexpr int kBatchSweeps = 4;

std::optional<Step> prepare_hmc(const comm::Context& context, const StepSizes& sizes) {
  const gauge::Theory theory{.size = sizes.lattice};
  const std::shared_ptr dynamics = gauge::Dynamics::create(context, theory, gauge::Precision::fp64);
  const std::shared_ptr<gauge::Hmc> hmc(new gauge::Hmc(
      *dynamics, theory,
      {.integrator = gauge::Integrator::leapfrog, .length = 0.5, .steps = kBatchForces - 1}));
  const auto index = std::make_shared<std::uint64_t>();
  return Step{.description = "a force and a drift, su3 on " + comm::to_string(theory.size),
              .timed = {kBatchForces, [=] { hmc->update((*index)++, true); }},
              .digest = [dynamics, &context] { return dynamics->links().digest(context); }};
}

std::optional<Step> prepare_heatbath(const comm::Context& context, const StepSizes& sizes) {
  const gauge::Theory theory{.size = sizes.lattice};
  if (!gauge::Heatbath::obstacle(theory).empty()) {
    return std::nullopt;
  }
  const std::shared_ptr heatbath = gauge::Heatbath::create(context, theory, gauge::Precision::fp64);
  // The updates are numbered on from the trajectories that `bench` runs before them.
  const auto index = std::make_shared<std::uint64_t>(1 + 2 * step_samples(context));
  const auto sweeps = [=] {
    for (int i = 0; i < kBatchSweeps; ++i) {
      heatbath->sweep(1, (*index)++);
    }
    static_cast<void>(heatbath->plaquette());
  };
  return Step{.description = "a sweep, su3 on " + comm::to_string(theory.size),
              .timed = {kBatchSweeps, sweeps},
              .digest = [heatbath, &context] { return heatbath->links().digest(context); }};
}

}  // namespace

const StepKind kHmcStep{"gauge.hmc", prepare_hmc};
const StepKind kHeatbathStep{"gauge.heatbath", prepare_heatbath};

}  // namespace lockstep::tools
