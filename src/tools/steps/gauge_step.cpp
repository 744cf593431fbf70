/// The steps of HMC and of the heatbath.

#include <memory>

#include "comm/direct/sweep_schedule.hpp"
#include "gauge/group/su3.hpp"
#include "gauge/lattice/storage.hpp"
#include "gauge/update/link_subsets.hpp"
#include "lockstep/error.hpp"
#include "lockstep/gauge/heatbath.hpp"
#include "lockstep/gauge/hmc.hpp"
#include "lockstep/reduce/exact_sum.hpp"
#include "tools/steps/steps.hpp"

namespace lockstep::tools {
namespace {

constexpr int kBatchForces = 20;
constexpr int kBatchSweeps = 4;
constexpr double kTrajectoryLength = 0.5;

// The unit of work is the force and drift of one site. These figures follow from the benchmark's
// rows on an H100. Those for halos reproduce `gauge.halo_ratio` and `gauge.halo_ratio_remote`, on
// 32^4 and on 128x16x16x32.
constexpr double kKickWork = 0.77;
constexpr double kPlaquetteWork = 0.28;
constexpr double kMomentaWork = 0.15;
constexpr double kHeatbathWork = 2.3;
constexpr double kStageShare = 0.01;
constexpr comm::ValueCost kStoredLink{0.038, 0.2};
constexpr comm::ValueCost kUnpackedLink{0.146, 0.34};

/// One collective carries three exact sums: the spatial and the temporal plaquettes, and the
/// kinetic energy. It sends each 64-bit limb as two words.
constexpr std::uint64_t kPlaquetteSumBytes = sizeof(reduce::ExactSum::Limbs) * 2 * 3;

std::optional<Step> prepare_hmc(const comm::Context& context, const StepSizes& sizes) {
  const gauge::Theory theory{.size = sizes.lattice};
  const std::shared_ptr dynamics = gauge::Dynamics::create(context, theory, gauge::Precision::fp64);
  const auto hmc =
      std::make_shared<gauge::Hmc>(*dynamics, theory,
                                   gauge::HmcSettings{.integrator = gauge::Integrator::leapfrog,
                                                      .length = kTrajectoryLength,
                                                      .steps = kBatchForces - 1});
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

/// Calls `add(sweeps, sites)` to fill the schedule of each listed rank.
template <class Add>
comm::DryRun plan_sweeps(const StepSizes& sizes, const PlannedJob& job,
                         const gauge::Storage& storage, const Add& add) {
  const comm::HaloFormats formats = gauge::halo_formats<gauge::SU3<double>>(storage);
  comm::DryRun run;
  for (const int rank : job.listed) {
    const comm::Decomposition lattice(sizes.lattice, {}, job.topology, rank);
    comm::SweepSchedule sweeps(lattice, storage.reach, formats, job.backend == exec::Backend::cuda);
    add(sweeps, static_cast<double>(exec::volume(lattice.extent())));
    run.schedules.push_back(sweeps.schedule());
  }
  // Without halos, the work is the same for each site.
  comm::SweepSchedule one_site({{1, 1, 1, 1}, {}, 1, 0}, storage.reach, formats, false);
  add(one_site, 1);
  for (const comm::Operation& operation : one_site.schedule().operations) {
    run.serial_work += operation.work * static_cast<double>(exec::volume(sizes.lattice));
  }
  return run;
}

void add_plaquette(comm::Schedule& schedule, double work) {
  schedule.add_kernel("plaquette", work);
  schedule.add_collective("plaquette", kPlaquetteSumBytes);
}

StepPlan plan_hmc(const comm::Context& /*context*/, const StepSizes& sizes, const PlannedJob& job) {
  const std::vector<gauge::IntegratorLevel> levels{{gauge::Integrator::leapfrog, kBatchForces - 1}};
  const auto trajectory = [&](comm::SweepSchedule& sweeps, double sites) {
    comm::Schedule& schedule = sweeps.schedule();
    schedule.add_kernel("draw momenta", kMomentaWork * sites);
    add_plaquette(schedule, (kPlaquetteWork + kMomentaWork) * sites);
    for (const gauge::Move& move : gauge::trajectory_moves(levels, kTrajectoryLength)) {
      if (move.drift != 0) {
        sweeps.sweep("kick and drift", {1, kStageShare, kStoredLink, kUnpackedLink});
      } else {
        sweeps.finish();
        schedule.add_kernel("kick", kKickWork * sites);
      }
    }
    sweeps.finish();
    add_plaquette(schedule, (kPlaquetteWork + kMomentaWork) * sites);
  };
  return {kBatchForces, plan_sweeps(sizes, job, gauge::dynamics_storage({}), trajectory)};
}

StepPlan plan_heatbath(const comm::Context& /*context*/, const StepSizes& sizes,
                       const PlannedJob& job) {
  if (const std::string reason = gauge::Heatbath::obstacle({.size = sizes.lattice});
      !reason.empty()) {
    throw InputError(reason);
  }
  // Each of a sweep's passes loads the whole halo, though it stores only its own part.
  const comm::SweepCosts costs{
      kHeatbathWork / gauge::kLinkSubsets,
      kStageShare,
      {kHeatbathWork * kStoredLink.in_row, kHeatbathWork * kStoredLink.at_row_end},
      kUnpackedLink};
  const auto batch = [&](comm::SweepSchedule& sweeps, double sites) {
    for (int i = 0; i < kBatchSweeps; ++i) {
      for (int subset = 0; subset < gauge::kLinkSubsets; ++subset) {
        sweeps.sweep("heatbath", costs, subset);
      }
      sweeps.finish();
    }
    add_plaquette(sweeps.schedule(), kPlaquetteWork * sites);
  };
  return {kBatchSweeps, plan_sweeps(sizes, job, gauge::heatbath_storage({}), batch)};
}

}  // namespace

const StepKind kHmcStep{"gauge.hmc", prepare_hmc, plan_hmc};
const StepKind kHeatbathStep{"gauge.heatbath", prepare_heatbath, plan_heatbath};

}  // namespace lockstep::tools
