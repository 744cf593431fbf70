/// The steps at which an ensemble is recorded.
#pragma once

#include <vector>

#include "lockstep/inflation/ensemble.hpp"

namespace lockstep::inflation {

/// Resolves the run's length, and returns the steps to record, ascending. `may_guide` is whether a
/// time may come to have an ensemble of its own.
std::vector<int> recorded_steps(EnsembleSettings& settings, bool may_guide);

}  // namespace lockstep::inflation
