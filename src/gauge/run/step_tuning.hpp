/// Chooses the steps of HMC's integrator, and tunes them while a chain thermalises.
#pragma once

#include "gauge/run/provenance.hpp"

namespace lockstep::gauge {

/// The steps with which a chain begins, if its user gives none.
int first_steps(const RunSettings& settings);

/// The integrator's levels inside the outermost, which takes `steps`. Only quarks have any.
std::vector<IntegratorLevel> inner_levels(const RunSettings& settings, int steps);

/// Takes in the trajectory with this number in its chain, counted from 0, and returns whether it
/// changed `state.tuned_steps`. The decision rests on the state alone, so that a chain tunes alike
/// wherever it is stopped.
bool tune_steps(const RunSettings& settings, const Trajectory& trajectory, std::uint64_t index,
                ChainState& state);

}  // namespace lockstep::gauge
