/// The first-passage distribution of the number of e-folds to the end of inflation. Every rank
/// makes every call.
#pragma once

#include "lockstep/inflation/sampling.hpp"
#include "lockstep/reduce/digest.hpp"

namespace lockstep::inflation {

/// How a first passage is integrated, sampled and binned, for any model. A run is one realisation
/// of the process, from the start to an absorbing barrier.
struct PassageSettings {
  /// The time step, in e-folds. The default follows from the model's time scales, and is shortened
  /// until its bias is below the statistical error.
  Automatic<double> dt;
  /// The number of the histogram's bins, which are equally wide.
  io::Setting<std::uint64_t> bins = io::Default(100);
  /// The histogram's first and last edge. By default it extends to the ends of both tails.
  Automatic<double> efolds_min;
  Automatic<double> efolds_max;
  /// The probability down to which the tails are followed. The default is 1e-20, or 1e-6 if `plain`
  /// is set.
  Automatic<double> tail;
  io::Setting<bool> plain = io::Default(false);  ///< Turns importance sampling off.
  /// The cap on a run's steps. The default lies well past the end of the tail.
  Automatic<std::uint64_t> max_steps;
  Sampling sampling;
};

/// Why a figure is NaN.
enum class Doubt : std::uint8_t {
  none,
  few_runs,     ///< The effective sample size is too small.
  capped,       ///< Runs that were stopped at the cap would contribute.
  endless,      ///< Runs too rare to be sampled are long enough to contribute.
  step_bias,    ///< The time step's bias is too large for an error bar.
  bad_steering  ///< The likelihood ratios don't average to 1.
};

/// The estimates of a first-passage distribution. Errors are standard errors.
struct PassageResult {
  PassageSettings settings;  ///< The settings, with every default resolved.
  /// The mean, its error and the variance of the e-folds are NaN if there is a `mean_doubt`. The
  /// error includes the time step's bias, and the contribution of the unsampled tail, where these
  /// matter.
  double mean = 0;
  double mean_error = 0;
  double variance = 0;
  Doubt mean_doubt = Doubt::none;
  std::uint64_t capped = 0;  ///< The number of runs that reached the cap.
  /// The probabilities of reaching the cap, and of ending before and after the histogram's range.
  double capped_share = 0;
  double share_below = 0;
  double share_above = 0;

  std::vector<double> edges;  ///< The edges of the bins.
  /// The bins' centres. This and the following arrays have one value for each bin.
  std::vector<double> efolds;
  /// A bin's probability over its width. The density and its error are NaN where there is a doubt.
  std::vector<double> density;
  std::vector<double> density_error;
  std::vector<double> effective_samples;
  std::vector<bool> reliable;  ///< Whether the bin's doubt is `none`.
  std::vector<Doubt> doubts;
  /// Whether importance sampling was used. It isn't if `plain` is set, or if it would have failed.
  bool is_steered = false;
  std::vector<std::string> warnings;
  io::Effort effort;
  /// The digest of all estimates, including those that a doubt withholds.
  reduce::Digest digest;
};

/// The result's arrays, as the run file and the JSON name them.
std::vector<Column> columns_of(const PassageResult& result);

/// The built-in processes.
enum class PassageModel : std::uint8_t { drift_diffusion, flat_well, slow_roll, ultra_slow_roll };

/// The settings of `inflation passage`: a built-in model, in reduced Planck units. A setting that
/// is left out gets the model's default, and a setting that the model doesn't use is refused.
struct PassageProblem {
  io::Setting<PassageModel> model = io::Default(PassageModel::flat_well);
  Automatic<double> x0;         ///< The start of the flat well and of drift-diffusion.
  Automatic<double> velocity;   ///< The v of drift-diffusion, dx = -v dN + D dW.
  Automatic<double> diffusion;  ///< The D of drift-diffusion.
  Automatic<double> mu;         ///< The mu of the flat well, dx = (sqrt(2) / mu) dW.
  Automatic<double> v0;         ///< The amplitude of the potential V = v0 |phi|^power.
  Automatic<double> power;      ///< The exponent of that potential.
  std::string potential;        ///< A file with a table of phi and V, to use instead.
  Automatic<double> phi0;       ///< The field at the start.
  Automatic<double> phi_end;    ///< The absorbing barrier, where inflation ends.
  Automatic<double> phi_uv;     ///< The reflecting barrier.
  Automatic<double> momentum;   ///< The value of dphi/dN at the start.
  PassageSettings passage;
};

/// The result of `inflation passage`.
struct BuiltInPassageResult : PassageResult {
  PassageProblem problem;  ///< The model and its settings, with every default resolved.
};

/// Binds the settings to their options' names, ranges and help texts.
io::Parameters parameters_of(PassageSettings& settings);
io::Parameters parameters_of(PassageProblem& problem);

/// Runs `inflation passage`. The header `custom.hpp` has the same function for other models.
BuiltInPassageResult passage(const comm::Context& context, const PassageProblem& problem,
                             const io::Observer& observer = {});

}  // namespace lockstep::inflation
