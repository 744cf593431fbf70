/// The first-passage distribution of the number of e-folds to the end of inflation. Every rank
/// makes every call.
#pragma once

#include "lockstep/inflation/formulas.hpp"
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
  /// The curvature perturbation above which `threshold_probability` counts a run.
  io::Setting<double> threshold = io::Default(1.0);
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
  /// The curvature perturbation at each bin's centre, which is its e-folds less their mean. The
  /// density is that of this variable too.
  std::vector<double> zeta;
  /// The probability of a curvature perturbation above each `zeta`, and above the threshold. Each
  /// is NaN unless there is a mean, and its place lies in a reliable bin.
  std::vector<double> exceedance;
  std::vector<double> exceedance_error;
  double threshold_probability = 0;
  double threshold_probability_error = 0;
  /// Whether importance sampling was used. It isn't if `plain` is set, or if it would have failed.
  bool is_steered = false;
  std::vector<std::string> warnings;
  io::Effort effort;
  /// The digest of all estimates, including those that a doubt withholds.
  reduce::Digest digest;
};

/// The result's arrays, as the run file and the JSON name them.
std::vector<Column> columns_of(const PassageResult& result);

/// The settings of `inflation passage`: a built-in or typed model, in reduced Planck units. A
/// setting that is left out gets the model's default, and a setting that the model doesn't use is
/// refused.
struct PassageProblem {
  /// The default is the flat well, or slow roll if there is a potential or a list of fields.
  io::Setting<PassageModel> model = io::Default(PassageModel::flat_well);
  Automatic<double> x0;         ///< The start of the flat well and of drift-diffusion.
  Automatic<double> velocity;   ///< The v of drift-diffusion, dx = -v dN + D dW.
  Automatic<double> diffusion;  ///< The D of drift-diffusion.
  Automatic<double> mu;         ///< The mu of the flat well, dx = (sqrt(2) / mu) dW.
  Automatic<double> v0;         ///< The amplitude of the potential V = v0 |phi|^power.
  Automatic<double> power;      ///< The exponent of that potential.
  /// An expression for V, or the name of a file with a table of phi and V, to use instead.
  std::string potential;
  io::Setting<FieldValues> phi0;  ///< The fields at the start.
  /// The absorbing barrier, where inflation ends. For several fields in a potential it is a radius.
  /// By default inflation ends where epsilon reaches 1.
  Automatic<double> phi_end;
  Automatic<double> phi_uv;           ///< The reflecting barrier, or its radius.
  io::Setting<FieldValues> momentum;  ///< The values of dphi/dN at the start.
  Formulas formulas;
  PassageSettings passage;
};

/// The result of `inflation passage`.
struct BuiltInPassageResult : PassageResult {
  PassageProblem problem;  ///< The model and its settings, with every default resolved.
  /// The values of a single field at which inflation ends. The list is empty for a surface.
  std::vector<double> ends;
};

/// Binds the settings to their options' names, ranges and help texts.
io::Parameters parameters_of(PassageSettings& settings);
io::Parameters parameters_of(PassageProblem& problem);

/// Runs `inflation passage`. The header `custom.hpp` has the same function for other models.
BuiltInPassageResult passage(const comm::Context& context, const PassageProblem& problem,
                             const io::Observer& observer = {});

}  // namespace lockstep::inflation
