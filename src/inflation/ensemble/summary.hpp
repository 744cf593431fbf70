/// Turns the sums of a run's ensembles into its result, with a verdict on each recorded time.
#pragma once

#include <span>
#include <vector>

#include "inflation/ensemble/record_estimate.hpp"
#include "inflation/guiding/grid_predictions.hpp"

namespace lockstep::inflation {

/// The paths are the plain one, followed by those of any guided times. For constrained histories
/// they are the bridge without the model's weight, followed by the weighted bridge. The ensembles'
/// sums are in the same order.
class EnsembleSummary {
 public:
  EnsembleSummary(const detail::Process& process, const EnsembleSettings& settings,
                  const std::vector<ReferencePath>& paths, GridPredictions& predictions)
      : process_(&process), settings_(&settings), paths_(&paths), predictions_(&predictions) {}

  /// Returns the result, without its warnings, random key and effort.
  [[nodiscard]] EnsembleResult of(std::span<const reduce::WideSum> sums,
                                  std::uint64_t histories) const;

 private:
  using Estimates = std::vector<RecordEstimate>;

  /// Invalidates an estimate whose guide misses too much weight, or else adds the missed part to
  /// its errors.
  void check_guided(RecordEstimate& estimate, const EnsemblePlan& plan) const;
  /// Marks the plain estimates from the first one that contradicts the backward equation.
  void check_plain(Estimates& estimates) const;
  [[nodiscard]] bool is_at_cutoff(const EnsemblePlan& plan) const;
  [[nodiscard]] bool is_at_cutoff(const RecordEstimate& plain) const;
  void add_constrained_times(EnsembleResult& result, const std::vector<Estimates>& estimates) const;
  void add_unconstrained_times(EnsembleResult& result, std::vector<Estimates>& estimates) const;
  /// Gives the verdict `past_limit` to the times that only a limit kept from being guided.
  void mark_past_limit(EnsembleResult& result) const;

  const detail::Process* process_;
  const EnsembleSettings* settings_;
  const std::vector<ReferencePath>* paths_;
  GridPredictions* predictions_;
};

}  // namespace lockstep::inflation
