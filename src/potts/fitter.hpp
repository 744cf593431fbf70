/// A fit under way, within a long run.
#pragma once

#include <functional>
#include <memory>

#include "lockstep/potts/fit.hpp"

namespace lockstep::potts {

class Fitter {
 public:
  /// `checkpoint` is null for a fresh fit. The context and the alignment must outlive it.
  Fitter(const comm::Context& context, const Alignment& alignment, const FitSettings& settings,
         io::Log log, const io::RunFileReader* checkpoint);

  /// `write_more` adds to each run file. `deliver` has the result before the last one is saved.
  FitResult run(io::LongRun& job, const io::WriteState& write_more = {},
                const std::function<void(const FitResult&)>& deliver = {});

 private:
  void start_afresh();
  void resume(const io::RunFileReader& file);
  void resume_ended(const io::RunFileReader& file);
  void resolve();
  void create();
  void start_from_counts();
  void minimize(io::LongRun& job);
  void conclude();
  [[nodiscard]] optimize::Settings minimizer_settings() const;
  void write_state(io::RunFileWriter& file) const;

  const comm::Context* context_;
  const Alignment* alignment_;
  io::Log log_;
  FitResult result_;
  /// Whether the fit began at CCMpred's start, so that the alignment alone can repeat it.
  bool is_repeatable_ = true;
  /// Null for a resumed fit that has nothing left to do.
  std::unique_ptr<Objective> objective_;
  std::unique_ptr<optimize::Minimizer<float>> minimizer_;
};

}  // namespace lockstep::potts
