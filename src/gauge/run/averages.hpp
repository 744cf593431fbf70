/// Averages over the updates of one chain, or of several replicas.
#pragma once

#include <array>
#include <optional>
#include <span>
#include <utility>

#include "gauge/ensemble/flow_summary.hpp"
#include "gauge/ensemble/loop_series.hpp"
#include "lockstep/gauge/run.hpp"

namespace lockstep::gauge {

/// The history's datasets in a run file. An empty series is left out, except for the plaquette.
inline constexpr std::array kSeries{std::pair{"plaquette", &History::plaquette},
                                    std::pair{"dH", &History::delta_h},
                                    std::pair{"accepted", &History::accepted},
                                    std::pair{"polyakov_re", &History::polyakov_re},
                                    std::pair{"polyakov_im", &History::polyakov_im},
                                    std::pair{"solver_iterations", &History::solver_iterations},
                                    std::pair{"dS_deta", &History::action_derivative}};

/// A finished chain, before anything is averaged.
struct ChainSamples {
  RunResult run;
  std::optional<FlowSamples> flow;
  std::optional<LoopSamples> loops;
  std::vector<std::string> warnings;
};

/// Runs a chain to its length, and warns of what is wrong with the chain itself.
ChainSamples run_chain(const comm::Context& context, const RunSettings& settings,
                       const io::Observer& observer);

/// The `Averages::acceptance` of chains of one theory.
double acceptance_of(std::span<const ChainSamples> chains);
/// The averages of chains of one theory, without their flows and loops.
Averages average_histories(std::span<const ChainSamples> chains);
/// All averages of chains of one theory, with warnings of those that are doubtful.
Averages average_chains(std::span<const ChainSamples> chains, const io::Log& log);

}  // namespace lockstep::gauge
