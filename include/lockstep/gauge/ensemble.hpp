/// The flow and loops of stored configurations, one file or many.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "lockstep/gauge/files.hpp"
#include "lockstep/gauge/flow.hpp"
#include "lockstep/gauge/loops.hpp"
#include "lockstep/io/long_run.hpp"

namespace lockstep::gauge {

struct EnsembleSettings {
  /// Errors take the autocorrelation along each Markov chain. Files that don't state their place in
  /// it must come in its order.
  std::vector<std::string> paths;
  FileHints hints;
  std::optional<FlowSettings> flow;
  std::optional<LoopSettings> loops;
  io::CheckpointSettings checkpoints;
  comm::Split split;
  /// Leading files to leave out of the averages. None: those that their run discarded, or else
  /// those over which the measurements drift.
  io::Setting<std::optional<std::uint64_t>> discard;
};

/// `discard`, and those of the flow and the loops that are asked for.
io::Parameters parameters_of(EnsembleSettings& settings);

struct EnsembleResult {
  Theory theory;      ///< Its action is not known.
  io::Effort effort;  ///< In files.
  PolyakovResult polyakov;
  std::optional<FlowResult> flow;
  std::optional<LoopResult> loops;
  std::uint64_t discarded = 0;  ///< Files that are left out as thermalisation.
  std::vector<std::string> warnings;
};

/// The links are reunitarised first. Progress counts measurements, of which a flow makes one at
/// each t. Every rank calls it, with the same settings.
EnsembleResult measure_files(const comm::Context& context, const EnsembleSettings& settings,
                             const io::Observer& observer = {});

}  // namespace lockstep::gauge
