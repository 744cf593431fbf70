/// The ensembles that make up one run: a plain one, and one for each guided time.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "inflation/ensemble/reference_path.hpp"
#include "inflation/guiding/grid_predictions.hpp"
#include "inflation/guiding/pilot_ensemble.hpp"
#include "inflation/sampling/driver.hpp"

namespace lockstep::inflation {

/// A new run chooses its ensembles, and a resumed run keeps those of its stored guides.
class EnsembleSet {
 public:
  /// Resolves the recorded steps and the precision in `settings`. Every rank makes the call.
  EnsembleSet(const RunStart& start, const MonteCarloDriver& driver, const detail::Process& process,
              EnsembleSettings& settings);

  /// One path for each ensemble, in the order that `EnsembleSummary` expects.
  [[nodiscard]] std::vector<ReferencePath> reference_paths(std::uint64_t key) const;
  [[nodiscard]] GridPredictions& predictions() { return predictions_; }

  /// Stores the guides in the run file.
  void write(io::RunFileWriter& file) const;

 private:
  /// The pilot ensemble is sampled when it is first needed.
  const PilotEnsemble& pilot();
  std::vector<int> guided_steps();
  void make_plans();
  /// Every rank solves for all guides, with one thread for each.
  void solve_guides(std::span<const EnsemblePlan> plans);
  void attach_guides(std::span<EnsemblePlan> plans);

  const comm::Context* context_;
  const MonteCarloDriver* driver_;
  const detail::Process* process_;
  EnsembleSettings* settings_;
  std::vector<int> steps_;
  GridPredictions predictions_;
  std::vector<Guide> guides_;
  std::vector<EnsemblePlan> plans_;  ///< The plans point into `guides_`.
  std::optional<PilotEnsemble> pilot_;
};

}  // namespace lockstep::inflation
