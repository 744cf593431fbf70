/// What a plan costs, and the choice of the plan that costs least.
#pragma once

#include <span>

#include "comm/transport/schedule.hpp"
#include "lockstep/comm/topology.hpp"
#include "potts/plan/plan.hpp"

namespace lockstep::potts {

/// Returns a plan's kernels and exchanges. A kernel's work is its estimated time in microseconds,
/// on an H100 or on one core.
comm::Schedule schedule_of(const Plan& plan);

/// Returns the pipeline whose estimated time is least. If there are more ranks than columns, every
/// group has a column.
Pipeline choose_pipeline(const ProblemShape& shape, const comm::Topology& topology);

/// Returns a rank's plan, with the chosen pipeline.
Plan plan_for(const ProblemShape& shape, const comm::Topology& topology, int rank);

/// Returns the schedules of the listed ranks, and of the busiest rank.
comm::DryRun dry_run(const ProblemShape& shape, const comm::Topology& topology,
                     std::span<const int> listed);

}  // namespace lockstep::potts
