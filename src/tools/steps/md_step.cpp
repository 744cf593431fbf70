/// The time step of molecular dynamics.

#include <fmt/format.h>

#include <array>
#include <memory>

#include "lockstep/md/dynamics.hpp"
#include "md/forces/force_field.hpp"
#include "tools/bench/water_cube.hpp"
#include "tools/steps/steps.hpp"

namespace lockstep::tools {
namespace {

std::optional<Step> prepare_md(const comm::Context& context, const StepSizes& sizes) {
  const auto cube = std::make_shared<md::Molecule>(water_cube(sizes.atoms, 0));
  const auto start = [&] {
    return std::make_shared<md::Dynamics>(context, cube->system, md::Integration{}, cube->state);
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

/// The unit of work is a pair of atoms.
StepPlan plan_md(const comm::Context& context, const StepSizes& sizes, const PlannedJob& job) {
  // Every rank moves every atom, which on an H100 takes as long as this many pairs.
  constexpr double kAtomWork = 380;
  const md::Molecule cube = water_cube(sizes.atoms, 0);
  const md::ForceField forces(
      {&context, &cube.system, md::Precision::mixed, md::ForceRange::dynamics});
  const std::vector<std::uint64_t> sums = forces.summed_bytes();
  const double atoms = forces.atoms();
  const double pairs = atoms * atoms / 2;
  comm::DryRun run{.serial_work = pairs + kAtomWork * atoms};
  for (const int rank : job.listed) {
    comm::Schedule& schedule = run.schedules.emplace_back(comm::Schedule{.rank = rank});
    for (const std::uint64_t bytes : sums) {
      schedule.add_kernel("pairs", pairs / job.topology.ranks() / static_cast<double>(sums.size()));
      schedule.add_collective("atoms' sums", bytes);
    }
    schedule.add_kernel("move atoms", kAtomWork * atoms);
  }
  return {1, run};
}

}  // namespace

const StepKind kMdStep{"md.step", prepare_md, plan_md};

}  // namespace lockstep::tools
