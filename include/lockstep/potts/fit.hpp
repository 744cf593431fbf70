/// Fits a Potts model to an alignment, with checkpoints. Every rank makes every call.
#pragma once

#include "lockstep/io/long_run.hpp"
#include "lockstep/potts/objective.hpp"

namespace lockstep::potts {

struct FitSettings {
  ObjectiveSettings objective;
  io::Setting<optimize::Method> method = io::Default(optimize::Method::lbfgs);
  io::Setting<optimize::LineSearch> line_search = io::Default(optimize::LineSearch::wolfe);
  /// Of L-BFGS. 0: 8, or as few as 3 where that keeps all its vectors within 72 GB.
  io::Setting<int> history = io::Default(0);

  /// CCMpred's rule: stop after `iterations`, or once `window` of them gain under `tolerance` of
  /// the objective.
  io::Setting<std::uint64_t> iterations = io::Default(250);
  io::Setting<double> tolerance = io::Default(0.01);
  io::Setting<int> window = io::Default(5);

  /// A .raw file, or a model in HDF5. The settings that are left out are those that it states.
  /// Empty: CCMpred's start.
  std::string start;
  ScoreOptions scores;
  io::CheckpointSettings checkpoints;
};

io::Parameters parameters_of(FitSettings& settings);

struct FitResult {
  FitSettings settings;  ///< As resolved.
  double neff = 0;
  /// At the start, and after each iteration.
  std::vector<double> objectives;
  optimize::Status status;
  io::Effort effort;
  Model model;
  Scores scores;
  /// Of the objectives, the model and the scores.
  reduce::Digest digest;
  std::vector<std::string> warnings;
};

/// Says what memory it needs before it starts, and throws an `InputError` if that isn't there.
FitResult fit(const comm::Context& context, const Alignment& alignment, const FitSettings& settings,
              const io::Observer& observer = {});

/// The model, the scores and the settings in HDF5. It can start a fit, but is no run to resume.
void write_model(const comm::Context& context, const Alignment& alignment, const FitResult& result,
                 const std::string& path);

}  // namespace lockstep::potts
