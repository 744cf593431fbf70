/// Measures the gradient flow, Wilson loops and meson correlators of stored configurations, one
/// file or many.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "lockstep/gauge/correlators.hpp"
#include "lockstep/gauge/files.hpp"
#include "lockstep/gauge/flow.hpp"
#include "lockstep/gauge/loops.hpp"
#include "lockstep/io/long_run.hpp"

namespace lockstep::gauge {

struct EnsembleSettings {
  /// The configurations' files. Errors allow for the autocorrelation along each Markov chain, so
  /// files that don't state their number in their chain must be listed in its order.
  std::vector<std::string> paths;
  FileHints hints;
  std::optional<FlowSettings> flow;
  std::optional<LoopSettings> loops;
  io::CheckpointSettings checkpoints;
  comm::Split split;
  /// The number of leading files of each stream to leave out of the averages. If it is empty, the
  /// files that their run discarded are left out, or else those over which the measurements drift.
  io::Setting<std::optional<std::uint64_t>> discard;
  /// Correlators are measured by themselves, without a flow or loops.
  std::optional<CorrelatorSettings> correlators;
  /// The files' action, if they don't state it. The multilevel method needs both, and the flow
  /// coupling's normalisation needs c0.
  std::optional<double> beta;
  std::optional<double> c0;
};

/// The parameter `discard`, and the parameters of each measurement that is asked for.
io::Parameters parameters_of(EnsembleSettings& settings);

struct EnsembleResult {
  Theory theory;      ///< The group and the lattice. The action is the default, not the files'.
  io::Effort effort;  ///< The work done, counted in files.
  PolyakovResult polyakov;
  std::optional<FlowResult> flow;
  std::optional<LoopResult> loops;
  std::uint64_t discarded = 0;  ///< The number of files that are left out as thermalisation.
  std::vector<std::string> warnings;
  std::optional<CorrelatorResult> correlators;
};

/// Does what `lockstep gauge flow`, `loops` and `correlators` do. The links are reunitarised first.
/// The files are dealt out to groups of ranks, and those of independent chains, or streams, are
/// analysed as replicas. Progress is counted in measurements, of which a flow makes one at each
/// flow time. A file on which the Dirac operator can't be inverted ends the work with an `Error`
/// that names it, after those before it are saved. Every rank calls it, with the same settings.
EnsembleResult measure_files(const comm::Context& context, const EnsembleSettings& settings,
                             const io::Observer& observer = {});

}  // namespace lockstep::gauge
