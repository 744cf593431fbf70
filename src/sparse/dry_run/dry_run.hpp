/// The schedules of a triangle count and of a masked product, for any number of ranks.
#pragma once

#include <span>

#include "comm/transport/schedule.hpp"
#include "sparse/dry_run/census.hpp"

namespace lockstep::sparse {

/// Plans one step on an R-MAT graph with the default options, for the listed ranks and the busiest.
/// A small graph is generated, and its messages are exact; a large one is estimated. The unit of
/// work is a picosecond of an H100. Throws an `InputError` for a graph too small to go on a grid.
comm::DryRun dry_run(const CensusJob& job, std::span<const int> listed);

}  // namespace lockstep::sparse
