/// The flow and loops of stored configurations, one file or many.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "lockstep/gauge/files.hpp"
#include "lockstep/gauge/flow.hpp"
#include "lockstep/gauge/loops.hpp"
#include "lockstep/io/checkpoints.hpp"

namespace lockstep::gauge {

struct EnsembleSettings {
  /// In the order of their Markov chain, from which the errors take its autocorrelation.
  std::vector<std::string> paths;
  FileHints hints;
  std::optional<FlowSettings> flow;
  std::optional<LoopSettings> loops;
  io::CheckpointSettings checkpoints;
  comm::Split split;
  /// Parameters that the user left out, which a checkpoint supplies.
  io::Names unset;
};

struct EnsembleResult {
  Theory theory;                 ///< Its action is not known.
  std::uint64_t resumed_at = 0;  ///< Files that the checkpoint held.
  PolyakovResult polyakov;
  std::optional<FlowResult> flow;
  std::optional<LoopResult> loops;
};

/// Called on every rank.
struct EnsembleObserver {
  io::Notify notify = [](const std::string& /*notice*/) {};
  /// With the measurements done and their total, of which a flow makes one at each t.
  std::function<void(std::uint64_t, std::uint64_t)> progress = [](std::uint64_t /*done*/,
                                                                  std::uint64_t /*total*/) {};
};

/// The links are reunitarised first. Every rank calls it, with the same settings.
EnsembleResult measure_files(const comm::Context& context, const EnsembleSettings& settings,
                             const EnsembleObserver& observer = {});

}  // namespace lockstep::gauge
