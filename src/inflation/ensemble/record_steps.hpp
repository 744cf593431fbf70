/// The steps at which an ensemble is recorded.
#pragma once

#include <vector>

#include "lockstep/inflation/ensemble.hpp"

namespace lockstep::inflation {

/// Resolves the run's length, and returns the steps to record in ascending order. `may_guide` says
/// whether a recorded time may get a guided ensemble of its own.
std::vector<int> resolve_record_steps(EnsembleSettings& settings, bool may_guide);

}  // namespace lockstep::inflation
