/// How many of a run's updates are thermalisation.
#pragma once

#include <cstdint>
#include <vector>

#include "gauge/provenance.hpp"

namespace lockstep::gauge {

/// |P| after each update for which the history has it.
std::vector<double> polyakov_moduli(const History& history);

/// As many as the series show, and all if they can't show that the chain is in equilibrium.
std::uint64_t thermalisation_updates(const History& history, const ChainState& state);

/// As many as the settings ask for, or else `thermalisation_updates`. Trajectories that skipped the
/// Metropolis test, or came before the steps were last tuned, always count.
std::uint64_t discarded_updates(const RunSettings& settings, const History& history,
                                const ChainState& state);

}  // namespace lockstep::gauge
