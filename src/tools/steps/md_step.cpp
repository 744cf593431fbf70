/// The time step of molecular dynamics.

#include <fmt/format.h>

#include <array>
#include <memory>

#include "lockstep/md/dynamics.hpp"
#include "tools/bench/water_cube.hpp"
#include "tools/steps/steps.hpp"

namespace lockstep::tools {
namespace {

std::optional<Step> prepare_md(const comm::Context& context, const StepSizes& sizes) {
  const auto cube = std::make_shared<md::Molecule>(water_cube(sizes.atoms, 0));
  const auto start = [&] {
    return std::shared_ptr<md::Dynamics>(new md::Dynamics(context, cube->system, {}, cube->state));
  };
  const auto timed = start();
  // The counted run takes too few steps to use a CUDA graph, inside which no communication could
  // be counted.
  constexpr int kFewSteps = 5;
  const int steps = context.device().backend() == exec::Backend::cuda ? 100 : kFewSteps;
  return Step{.description = fmt::format("a time step, {} atoms", cube->system.atoms.size()),
              .timed = {steps, [cube, timed, steps] { timed->advance(steps); }},
              .counted = Batch{kFewSteps, [counted = start()] { counted->advance(kFewSteps); }},
              .digest = [=] { return reduce::Digest::of("stepped", timed->state().positions); }};
}

}  // namespace

const StepKind kMdStep{"md.step", prepare_md};

}  // namespace lockstep::tools
