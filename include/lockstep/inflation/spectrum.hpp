/// The power spectrum of the curvature perturbation, by the stochastic delta N formalism. Every
/// rank makes every call.
#pragma once

#include "lockstep/inflation/passage.hpp"

namespace lockstep::inflation {

/// How a power spectrum is sampled, for any model. A scale is named by the e-folds from its exit
/// from the Hubble radius to the end of inflation, so that k is k_end exp(-N).
struct SpectrumSettings {
  Automatic<double> dt;  ///< The time step, whose default is that of a first passage.
  /// The number of bands of scales, which are equally wide in ln k.
  io::Setting<std::uint64_t> bands = io::Default(20);
  /// The e-folds before the end at which the last band ends. The default is the median duration.
  Automatic<double> efolds_max;
  Automatic<std::uint64_t> max_steps;  ///< The cap on the steps of a run or of a branch.
  Sampling sampling;                   ///< The default count is 2,000 runs.
};

/// The estimates of a power spectrum. Errors are standard errors. Every estimate is NaN if a run
/// or a branch reached the cap, or if some might never end.
struct SpectrumResult {
  SpectrumSettings settings;  ///< The settings, with every default resolved.
  std::vector<double> edges;  ///< The bands' edges, in e-folds before the end.
  /// The bands' centres. This and the following arrays have one value for each band.
  std::vector<double> efolds;
  /// The dimensionless power spectrum, averaged over the band.
  std::vector<double> power;
  std::vector<double> power_error;
  /// The variance of the curvature perturbation on all scales up to the band's last edge.
  std::vector<double> variance;
  std::vector<double> variance_error;
  std::vector<double> lasting;  ///< The fraction of runs that last longer than that edge.
  std::vector<std::string> warnings;
  io::Effort effort;
  reduce::Digest digest;
};

/// The result's arrays, as the run file and the JSON name them.
std::vector<Column> columns_of(const SpectrumResult& result);

/// The settings of `inflation spectrum`.
struct SpectrumProblem {
  PassageProblem model;  ///< The model of a first passage. Its member `passage` is not used.
  SpectrumSettings spectrum;
};

/// The result of `inflation spectrum`.
struct BuiltInSpectrumResult : SpectrumResult {
  SpectrumProblem problem;  ///< The model and its settings, with every default resolved.
};

/// Binds the settings to their options' names, ranges and help texts.
io::Parameters parameters_of(SpectrumSettings& settings);
io::Parameters parameters_of(SpectrumProblem& problem);

/// Runs `inflation spectrum`. The header `custom.hpp` has the same function for other models.
BuiltInSpectrumResult spectrum(const comm::Context& context, const SpectrumProblem& problem,
                               const io::Observer& observer = {});

}  // namespace lockstep::inflation
