/// Averages over ensembles of Langevin histories, both plain and weighted by volume. Every rank
/// makes every call.
#pragma once

#include "lockstep/inflation/formulas.hpp"
#include "lockstep/inflation/sampling.hpp"
#include "lockstep/reduce/digest.hpp"

namespace lockstep::inflation {

/// The floating-point type of the histories' deviations from their reference path.
enum class Precision : std::uint8_t { fp32, fp64 };

/// How an ensemble is integrated, recorded and sampled, for any model.
struct EnsembleSettings {
  /// The time step of the Euler-Maruyama scheme.
  io::Setting<double> dt = io::Default(0.005);
  /// The number of steps in a history. The default reaches the last of `times`, or is 256.
  Automatic<std::uint64_t> steps;
  /// The number of steps between recorded times. The default gives eight records, or four if
  /// `guided` is true. It is 2 if the histories are constrained or can't be guided. The last step
  /// is always recorded.
  Automatic<std::uint64_t> record_every;
  std::vector<double> times;  ///< If this isn't empty, only these times are recorded.
  /// Whether each recorded time gets its own ensemble, importance sampled for the weight at that
  /// time. By default only the times at which plain sampling fails are guided.
  Automatic<bool> guided;
  /// Constrains the first component to end at this value. Each history then has its final weight at
  /// every recorded time.
  Automatic<double> end;
  /// The default is single precision, if its range can hold the histories.
  Automatic<Precision> precision;
  Sampling sampling;
};

/// The mean and the variance of an observable, with their standard errors, at each recorded time.
struct Moments {
  std::vector<double> mean;
  std::vector<double> mean_error;
  std::vector<double> variance;
  std::vector<double> variance_error;
};

/// Whether a recorded time has weighted figures, or else why not. They are NaN unless the verdict
/// is `reliable`.
enum class Verdict : std::uint8_t {
  reliable,
  collapsed,   ///< The effective sample size is too small.
  unsampled,   ///< The weight lies with histories too rare to be sampled.
  declined,    ///< The proposal can't cover all histories that matter.
  not_finite,  ///< The model isn't finite where histories or the grid reach.
  extinct,     ///< No history survives.
  /// Plain sampling fails, and guiding this time would exceed a limit on guided steps.
  past_limit
};

/// The estimates of an ensemble. Each array has one value for each recorded time.
struct EnsembleResult {
  EnsembleSettings settings;  ///< The settings, with every default resolved.
  /// The names of the state's components. The list is empty unless the model is typed.
  std::vector<std::string> variables;
  std::vector<double> t;  ///< The recorded times.
  /// The unweighted moments of each component of the state, and last those of the e-folds, which
  /// are a third of the log-weight.
  std::vector<Moments> plain;
  std::vector<Moments> weighted;  ///< The same moments, weighted.
  /// The fraction of histories that no barrier has absorbed.
  std::vector<double> survival;
  /// The natural logarithm of the mean weight. Constrained histories have it at the last time
  /// alone.
  std::vector<double> log_volume;
  std::vector<double> log_volume_error;
  /// The effective sample size: the squared sum of the weights over the sum of their squares.
  std::vector<double> effective_samples;
  std::vector<Verdict> verdicts;
  std::vector<bool> guided;  ///< Whether the weighted figures come from guided histories.
  /// Whether the weight is concentrated at an absorbing barrier, at that time or on the way to it.
  /// The weighted figures then depend on the position of that cut-off.
  std::vector<bool> at_cutoff;
  std::vector<std::string> warnings;
  /// The steps of one history, summed over all ensembles of the run.
  std::uint64_t steps_per_history = 0;
  std::uint64_t random_key = 0;  ///< The key of the run's random streams.
  io::Effort effort;
  /// The digest of all estimates, including those that a verdict withholds.
  reduce::Digest digest;
};

/// The result's arrays, as the run file and the JSON name them.
std::vector<Column> columns_of(const EnsembleResult& result);

/// Says what a verdict means, and what the remedy is. The text is empty for a reliable time.
std::string explain(Verdict verdict, const EnsembleSettings& settings);

/// A model of `inflation run` that the user types: fields in a potential, in proper time and
/// reduced Planck units, or any drift and noise.
struct TypedHistories {
  /// An expression for V, or the name of a file with a table of phi and V.
  std::string potential;
  Automatic<PassageModel> model;  ///< Slow roll, which is the default, or ultra-slow roll.
  io::Setting<FieldValues> phi0;  ///< The fields at the start.
  /// Where inflation ends, and a history is absorbed. For several fields in a potential it is a
  /// radius. By default inflation ends where epsilon reaches 1.
  Automatic<double> phi_end;
  io::Setting<FieldValues> momentum;  ///< The values of dphi/dN at the start.
  Automatic<double> v_max;  ///< The absorbing cut-off on V. The default is the Planck density, 1.
  Formulas formulas;
  std::string weight_rate;  ///< For a typed drift, the growth rate of the log-weight.
};

/// The settings of `inflation run`: quartic eternal inflation (Gratton and Turok, hep-th/0503063),
/// in terms of the rescaled Hubble radius r, unless `typed` has a potential or a drift.
struct QuarticSettings {
  io::Setting<double> lambda = io::Default(1e-12);  ///< The quartic coupling.
  io::Setting<double> r0 = io::Default(1.0);        ///< The radius at the start.
  /// The absorbing cut-off. The default is the Planck radius.
  Automatic<double> r_min;
  EnsembleSettings ensemble;
  TypedHistories typed;
};

/// The result of `inflation run`.
struct QuarticResult : EnsembleResult {
  QuarticSettings problem;  ///< The model and its settings, with every default resolved.
};

/// The settings of the classic run: plain histories in single precision, recorded at every second
/// step. Only its first few times have weighted figures.
QuarticSettings classic_run(std::uint64_t histories);

/// Binds the settings to their options' names, ranges and help texts.
io::Parameters parameters_of(EnsembleSettings& settings);
io::Parameters parameters_of(QuarticSettings& settings);

/// Runs `inflation run`. The header `custom.hpp` has the same function for other models.
QuarticResult run(const comm::Context& context, const QuarticSettings& settings,
                  const io::Observer& observer = {});

}  // namespace lockstep::inflation
