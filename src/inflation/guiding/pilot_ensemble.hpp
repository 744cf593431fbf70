/// A small plain ensemble, run first, that decides which times to guide and which precision to use.
///
/// Its size and its random numbers are fixed, so neither decision depends on the count or the seed.
#pragma once

#include <span>
#include <utility>
#include <vector>

#include "inflation/guiding/grid_predictions.hpp"
#include "inflation/sampling/driver.hpp"

namespace lockstep::inflation {

class PilotEnsemble {
 public:
  /// Samples the ensemble, and records it at `steps`. Every rank makes the call.
  PilotEnsemble(const comm::Context& context, const MonteCarloDriver& driver,
                const detail::Process& process, double dt, std::vector<int> steps);

  /// Returns the recorded steps at which plain sampling fails. If their guides would exceed the
  /// limits, it leaves out the steps that are too late, and thins the rest evenly.
  [[nodiscard]] std::vector<int> steps_to_guide(GridPredictions& predictions) const;

  /// Returns single precision, unless a path or the fourth power of a deviation would leave its
  /// range, or a typed model gives other moments in it. Every rank makes the call.
  [[nodiscard]] Precision precision_for(std::span<const Guide> guides) const;

 private:
  /// Returns the estimates, and the largest magnitude on the reference path.
  [[nodiscard]] std::pair<std::vector<RecordEstimate>, double> sample(Precision precision) const;
  [[nodiscard]] bool agrees_in_single_precision() const;

  const comm::Context* context_;
  const MonteCarloDriver* driver_;
  const detail::Process* process_;
  double dt_;
  std::vector<int> steps_;
  std::vector<RecordEstimate> estimates_;
  double max_magnitude_ = 0;
};

}  // namespace lockstep::inflation
