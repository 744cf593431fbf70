/// Decides how many of a run's updates are thermalisation.
#pragma once

#include <cstdint>
#include <vector>

#include "gauge/run/provenance.hpp"

namespace lockstep::gauge {

/// The modulus of the Polyakov loop after each update. It is empty on an open lattice.
std::vector<double> polyakov_moduli(const History& history);

/// The number of thermalisation updates that the time series show. It is all of them if the series
/// can't show that the chain is in equilibrium.
std::uint64_t thermalisation_updates(const History& history, const ChainState& state);

/// The number of updates to discard: what the settings ask for, or else `thermalisation_updates`.
/// Trajectories that skipped the Metropolis test, or came before the steps were last tuned, are
/// always discarded.
std::uint64_t discarded_updates(const RunSettings& settings, const History& history,
                                const ChainState& state);

}  // namespace lockstep::gauge
