/// What a run chooses for itself, and the checks that involve several of its settings.
#pragma once

#include "lockstep/gauge/run.hpp"

namespace lockstep::gauge {

/// Whether the user gave a setting that only HMC uses.
bool gives_hmc_settings(const RunSettings& settings);

/// Fills in the grid, the algorithm and its steps. Throws an `InputError` for settings that
/// contradict each other or have no effect. `checkpoint` is null for a fresh run.
void resolve(RunSettings& settings, const comm::Communicator& ranks, const io::Log& log,
             const io::RunFileReader* checkpoint);

}  // namespace lockstep::gauge
