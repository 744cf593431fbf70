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
  /// In the order of their Markov chain, from which the errors take its autocorrelation.
  std::vector<std::string> paths;
  FileHints hints;
  std::optional<FlowSettings> flow;
  std::optional<LoopSettings> loops;
  io::CheckpointSettings checkpoints;
  comm::Split split;
};

struct EnsembleResult {
  Theory theory;      ///< Its action is not known.
  io::Effort effort;  ///< In files.
  PolyakovResult polyakov;
  std::optional<FlowResult> flow;
  std::optional<LoopResult> loops;
};

/// The links are reunitarised first. Progress counts measurements, of which a flow makes one at
/// each t. Every rank calls it, with the same settings.
EnsembleResult measure_files(const comm::Context& context, const EnsembleSettings& settings,
                             const io::Observer& observer = {});

}  // namespace lockstep::gauge
