/// A fit in progress, which is the simulation that `io::start_or_resume` runs.
#pragma once

#include <functional>
#include <memory>

#include "lockstep/potts/fit.hpp"

namespace lockstep::potts {

/// What a caller adds to a fit's files. Either member may be null.
struct FitHooks {
  /// Adds to each run file.
  io::WriteState write_state;
  /// Writes further outputs from the result, before the last run file is saved.
  std::function<void(const FitResult&)> write_outputs;
};

class Fitter {
 public:
  /// `checkpoint` is null for a new fit; otherwise the settings have inherited its values. The
  /// context, the alignment and the run must outlive the fitter.
  Fitter(const comm::Context& context, const Alignment& alignment, const FitSettings& settings,
         io::LongRun& run, const io::RunFileReader* checkpoint);

  /// Takes the remaining iterations, and scores the model. The result has no warnings yet.
  FitResult finish(const FitHooks& hooks = {});

 private:
  void start_afresh();
  void resume(const io::RunFileReader& file);
  void resume_converged(const io::RunFileReader& file);
  void resolve_defaults();
  void allocate();
  void start_from_counts();
  void minimize();
  void score_model();
  [[nodiscard]] optimize::Settings minimizer_settings() const;
  void write_state(io::RunFileWriter& file) const;

  const comm::Context* context_;
  const Alignment* alignment_;
  io::LongRun* run_;
  FitResult result_;
  /// Whether the fit began at CCMpred's start, so that the alignment alone can repeat it.
  bool is_repeatable_ = true;
  /// The objective and the minimiser are null for a resumed fit that has nothing left to do.
  std::unique_ptr<Objective> objective_;
  std::unique_ptr<optimize::Minimizer<float>> minimizer_;
};

/// Describes a fit to `io::start_or_resume`. No output may replace one of the `inputs`.
io::RunKind fit_run_kind(std::vector<std::string> inputs);

}  // namespace lockstep::potts
