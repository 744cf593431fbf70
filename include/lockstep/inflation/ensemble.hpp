/// Ensembles of Langevin histories, plain and weighted by volume. Every rank makes every call.
#pragma once

#include "lockstep/inflation/sampling.hpp"
#include "lockstep/reduce/digest.hpp"

namespace lockstep::inflation {

enum class Precision : std::uint8_t { fp32, fp64 };

struct EnsembleSettings {
  double dt = 0.005;
  std::optional<std::uint64_t> steps;  ///< None: up to the last of `times`, or 256.
  /// None: every second step, or four records if `guided`. The last step is always recorded.
  std::optional<std::uint64_t> record_every;
  std::vector<double> times;  ///< Records these alone.
  /// Steers an ensemble of its own toward each recorded time's weight.
  bool guided = false;
  /// Constrains the first component to end here. Weights are then those of whole histories.
  std::optional<double> end;
  Precision precision = Precision::fp32;
  Sampling sampling;
};

/// One value for each recorded time. Errors are standard errors.
struct Moments {
  std::vector<double> mean;
  std::vector<double> mean_error;
  std::vector<double> variance;
  std::vector<double> variance_error;
};

/// How far a time's weighted figures can be trusted.
enum class Verdict : std::uint8_t {
  reliable,
  collapsed,   ///< A few histories hold the weight.
  unsampled,   ///< The weight lies with histories that the sample doesn't reach.
  declined,    ///< The guide can't follow all the histories that matter. The figures are NaN.
  not_finite,  ///< The model isn't, where histories or the grid went. The figures are NaN.
  extinct      ///< No history survives. The figures are NaN.
};

struct EnsembleResult {
  EnsembleSettings settings;  ///< As resolved.
  std::vector<double> t;
  /// For each component of the state, and last for the e-folds: a third of the log-weight.
  std::vector<Moments> plain;
  std::vector<Moments> weighted;
  std::vector<double> survival;  ///< The share of histories that no barrier has absorbed.
  /// ln of the mean weight. For constrained histories, only the last time has one.
  std::vector<double> log_volume;
  std::vector<double> log_volume_error;
  std::vector<double> effective_samples;
  std::vector<Verdict> verdicts;
  std::uint64_t steps_per_history = 0;  ///< Over all its ensembles.
  io::Effort effort;
  reduce::Digest digest;  ///< Of the columns.
};

std::vector<Column> columns_of(const EnsembleResult& result);

/// What is wrong, and the remedy. Empty for a reliable time.
std::string explain(Verdict verdict, const EnsembleSettings& settings);

/// Quartic eternal inflation (Gratton and Turok, hep-th/0503063), in the Hubble radius r.
struct QuarticSettings {
  double lambda = 1e-12;
  double r0 = 1;
  std::optional<double> r_min;  ///< None: the Planck radius.
  EnsembleSettings ensemble;
};

io::Parameters parameters_of(EnsembleSettings& settings);
io::Parameters parameters_of(QuarticSettings& settings);

/// Leaves `settings` as resolved. `custom.hpp` runs other models.
EnsembleResult run(const comm::Context& context, QuarticSettings& settings,
                   const io::Observer& observer = {});

}  // namespace lockstep::inflation
