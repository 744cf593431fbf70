/// Ensembles of Langevin histories, plain and weighted by volume. Every rank makes every call.
#pragma once

#include "lockstep/inflation/sampling.hpp"
#include "lockstep/reduce/digest.hpp"

namespace lockstep::inflation {

enum class Precision : std::uint8_t { fp32, fp64 };

struct EnsembleSettings {
  io::Setting<double> dt = io::Default(0.005);
  Automatic<std::uint64_t> steps;  ///< None: up to the last of `times`, or 256.
  /// None: eight records, or four if `guided`; every second step if the histories are constrained,
  /// or none can be guided. The last step is always recorded.
  Automatic<std::uint64_t> record_every;
  std::vector<double> times;  ///< Records these alone.
  /// Whether each recorded time gets an ensemble of its own, steered toward that time's weight.
  /// None: those times do at which plain sampling fails.
  Automatic<bool> guided;
  /// Constrains the first component to end here. Weights are then those of whole histories.
  Automatic<double> end;
  Automatic<Precision> precision;  ///< None: single, if it can hold the histories.
  Sampling sampling;
};

/// One value for each recorded time. Errors are standard errors.
struct Moments {
  std::vector<double> mean;
  std::vector<double> mean_error;
  std::vector<double> variance;
  std::vector<double> variance_error;
};

/// Whether a time has weighted figures. They are NaN unless it is `reliable`.
enum class Verdict : std::uint8_t {
  reliable,
  collapsed,   ///< A few histories hold the weight.
  unsampled,   ///< The weight lies with histories that the sample doesn't reach.
  declined,    ///< The guide can't follow all the histories that matter.
  not_finite,  ///< The model isn't, where histories or the grid went.
  extinct,     ///< No history survives.
  past_limit   ///< Plain sampling fails, and guiding this time would pass a limit on guided steps.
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
  std::vector<bool> guided;  ///< Whether the weighted figures come from guided histories.
  /// Whether the weight sits on an absorbing barrier, at that time or on the way there. The
  /// weighted figures then depend on where that cut-off is put.
  std::vector<bool> at_cutoff;
  std::vector<std::string> warnings;
  std::uint64_t steps_per_history = 0;  ///< Over all its ensembles.
  std::uint64_t random_key = 0;
  io::Effort effort;
  reduce::Digest digest;  ///< Of the estimates, including those that a verdict withholds.
};

std::vector<Column> columns_of(const EnsembleResult& result);

/// What is wrong, and the remedy. Empty for a reliable time.
std::string explain(Verdict verdict, const EnsembleSettings& settings);

/// Quartic eternal inflation (Gratton and Turok, hep-th/0503063), in the Hubble radius r.
struct QuarticSettings {
  io::Setting<double> lambda = io::Default(1e-12);
  io::Setting<double> r0 = io::Default(1.0);
  Automatic<double> r_min;  ///< None: the Planck radius.
  EnsembleSettings ensemble;
};

/// The classic run: plain histories in single precision, recorded at every second step. Only its
/// first few times have weighted figures.
QuarticSettings classic_run(std::uint64_t histories);

io::Parameters parameters_of(EnsembleSettings& settings);
io::Parameters parameters_of(QuarticSettings& settings);

/// Leaves `settings` as resolved. `custom.hpp` runs other models.
EnsembleResult run(const comm::Context& context, QuarticSettings& settings,
                   const io::Observer& observer = {});

}  // namespace lockstep::inflation
