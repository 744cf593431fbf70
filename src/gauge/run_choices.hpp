/// What a run chooses for itself, and the checks that involve several of its settings.
#pragma once

#include "lockstep/gauge/run.hpp"

namespace lockstep::gauge {

/// Fills in the grid, the algorithm and its steps. Throws an `InputError` for settings that
/// contradict each other, and gives notice of those that have no effect.
void resolve(RunSettings& settings, const comm::Communicator& ranks, const io::Notify& notify);

}  // namespace lockstep::gauge
