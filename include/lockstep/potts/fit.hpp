/// Fits a Potts model to an alignment in memory by maximum pseudo-likelihood, with checkpoints.
/// Every rank makes every call.
#pragma once

#include "lockstep/io/long_run.hpp"
#include "lockstep/potts/objective.hpp"

namespace lockstep::potts {

/// The objective, the minimiser, the stopping rule and the scoring of a fit.
struct FitSettings {
  ObjectiveSettings objective;
  io::Setting<optimize::Method> method = io::Default(optimize::Method::lbfgs);
  io::Setting<optimize::LineSearch> line_search = io::Default(optimize::LineSearch::wolfe);
  /// The number of correction pairs that L-BFGS keeps. Zero selects 8, or as few as 3 if that is
  /// needed to keep the minimiser's vectors within 72 GB.
  io::Setting<int> history = io::Default(0);

  /// The fit stops by CCMpred's rule: after `iterations`, or once the last `window` iterations have
  /// lowered the objective by less than the fraction `tolerance`.
  io::Setting<std::uint64_t> iterations = io::Default(250);
  io::Setting<double> tolerance = io::Default(0.01);
  io::Setting<int> window = io::Default(5);

  /// A model to start from, as a .raw, plmc's model or an HDF5 file. Settings that are left out
  /// take the values stored in that file. If this is empty, the fit starts as CCMpred's does.
  std::string start;
  ScoreOptions scores;
  io::CheckpointSettings checkpoints;
};

io::Parameters parameters_of(FitSettings& settings);

struct FitResult {
  FitSettings settings;  ///< The settings, with defaults and inherited values filled in.
  /// The effective number of sequences, which is the sum of their weights.
  double neff = 0;
  /// The objective at the start and after each iteration.
  std::vector<double> objectives;
  optimize::Status status;
  io::Effort effort;
  Model model;
  Scores scores;
  /// A hash of the objectives, the model and the scores.
  reduce::Digest digest;
  std::vector<std::string> warnings;
  /// Each sequence's weight. It is empty if a converged fit was resumed.
  std::vector<double> weights;
};

/// Fits the model, and scores its pairs of columns. The observer is first told how much memory the
/// fit needs, and an `InputError` is thrown if there is less.
FitResult fit(const comm::Context& context, const Alignment& alignment, const FitSettings& settings,
              const io::Observer& observer = {});

/// Writes the model, the scores and the settings in HDF5. The file can start another fit, but it is
/// not a checkpoint. `more` adds to the file, unless it is null.
void write_model(const comm::Context& context, const Alignment& alignment, const FitResult& result,
                 const std::string& path, const io::WriteState& more = {});

/// Writes plmc's binary model, which EVcouplings reads.
void write_plmc_model(const comm::Context& context, const Alignment& alignment,
                      const FitResult& result, const std::string& path);

}  // namespace lockstep::potts
