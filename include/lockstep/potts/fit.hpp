/// Fits a Potts model to an alignment, with checkpoints. Every rank makes every call.
#pragma once

#include "lockstep/io/long_run.hpp"
#include "lockstep/potts/objective.hpp"

namespace lockstep::potts {

struct FitSettings {
  ObjectiveSettings objective;
  optimize::Method method = optimize::Method::lbfgs;
  optimize::LineSearch line_search = optimize::LineSearch::wolfe;
  /// Of L-BFGS. 0: 8, or as few as 3 where that keeps all its vectors within 72 GB.
  int history = 0;

  /// CCMpred's rule: stop after `iterations`, or once `window` of them gain under `tolerance` of
  /// the objective.
  std::uint64_t iterations = 250;
  double tolerance = 0.01;
  int window = 5;

  /// A .raw file. Empty: CCMpred's start.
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
};

/// Says what memory it needs before it starts, and throws an `InputError` if that isn't there.
FitResult fit(const comm::Context& context, const Alignment& alignment, const FitSettings& settings,
              const io::Observer& observer = {});

/// The run file, without the minimiser's state.
void write_model(const comm::Context& context, const Alignment& alignment, const FitResult& result,
                 const std::string& path);

}  // namespace lockstep::potts
