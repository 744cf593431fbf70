/// The step of stochastic inflation, which is the whole classic run.

#include <fmt/format.h>

#include <algorithm>
#include <memory>

#include "comm/transport/traffic.hpp"
#include "lockstep/inflation/ensemble.hpp"
#include "tools/steps/steps.hpp"

namespace lockstep::tools {
namespace {

std::optional<Step> prepare_inflation(const comm::Context& context, const StepSizes& sizes) {
  const auto digest = std::make_shared<reduce::Digest>();
  const auto run = [digest, &context, settings = inflation::classic_run(sizes.histories)] {
    *digest = inflation::run(context, settings).digest;
  };
  return Step{.description = fmt::format("a whole run, {} histories", sizes.histories),
              .timed = {1, run},
              .digest = [=] { return *digest; }};
}

/// The unit of work is a history. The ranks only sum their tallies, whose size depends neither on
/// the ranks nor on the histories, so a short run on one rank records the traffic.
StepPlan plan_inflation(const comm::Context& context, const StepSizes& sizes,
                        const PlannedJob& job) {
  constexpr std::uint64_t kRecordedHistories = 4096;
  // A last, partial chunk of histories takes one more sum.
  const auto settings = inflation::classic_run(
      std::min(sizes.histories, kRecordedHistories + sizes.histories % kRecordedHistories));
  const comm::Schedule recorded =
      comm::measure_traffic(context, [&] { inflation::run(context, settings); }).own;
  comm::DryRun run{.serial_work = static_cast<double>(sizes.histories)};
  for (const int rank : job.listed) {
    comm::Schedule& schedule = run.schedules.emplace_back(comm::Schedule{.rank = rank});
    schedule.add_kernel("histories", run.serial_work / job.topology.ranks());
    for (const comm::Operation& collective : recorded.operations) {
      schedule.add(collective);
    }
  }
  return {1, run};
}

}  // namespace

const StepKind kInflationStep{"inflation.run", prepare_inflation, plan_inflation};

}  // namespace lockstep::tools
