/// The distribution of e-folds to the end of inflation. Every rank makes every call.
#pragma once

#include "lockstep/inflation/sampling.hpp"
#include "lockstep/reduce/digest.hpp"

namespace lockstep::inflation {

struct PassageSettings {
  /// None: from the model's time scales, and then shorter until its bias is below the error.
  Automatic<double> dt;
  io::Setting<std::uint64_t> bins = io::Default(100);
  /// The histogram's range. None: as far as the distribution's tails reach.
  Automatic<double> least;
  Automatic<double> most;
  /// The probability to which the tails are followed. None: 1e-20, or 1e-6 if `plain`.
  Automatic<double> tail;
  io::Setting<bool> plain = io::Default(false);  ///< Without importance sampling.
  Automatic<std::uint64_t> most_steps;           ///< None: well past the end of the tail.
  Sampling sampling;
};

/// Why a figure is NaN.
enum class Doubt : std::uint8_t {
  none,
  few_runs,     ///< Too few runs hold the weight.
  capped,       ///< Runs that were stopped at the cap would count.
  endless,      ///< Runs too rare to be sampled take so long that they would count.
  step_bias,    ///< The step shifts the figure too far for an error bar.
  bad_steering  ///< The runs' weights don't add up to 1.
};

struct PassageResult {
  PassageSettings settings;  ///< As resolved.
  /// These three are NaN if there is a `mean_doubt`. The error includes the step's bias, and the
  /// part of the tail that the runs don't reach, where those matter.
  double mean = 0;
  double mean_error = 0;
  double variance = 0;
  Doubt mean_doubt = Doubt::none;
  std::uint64_t capped = 0;  ///< Runs that met the cap on the steps.
  /// Probabilities: of meeting the cap, and of ending before and after the histogram.
  double capped_share = 0;
  double share_below = 0;
  double share_above = 0;

  std::vector<double> edges;
  /// One value for each bin. The density is the bin's probability over its width. It and its error
  /// are NaN where there is a doubt.
  std::vector<double> efolds;
  std::vector<double> density;
  std::vector<double> density_error;
  std::vector<double> effective_samples;
  std::vector<bool> reliable;  ///< Whether there is no doubt.
  std::vector<Doubt> doubts;
  bool is_steered = false;  ///< Not if the run is `plain`, or steering would have failed.
  std::vector<std::string> warnings;
  io::Effort effort;
  reduce::Digest digest;  ///< Of the estimates, including those that a doubt withholds.
};

std::vector<Column> columns_of(const PassageResult& result);

enum class PassageModel : std::uint8_t { drift_diffusion, flat_well, slow_roll, ultra_slow_roll };

/// A built-in model, in reduced Planck units. What is left out gets that model's default, and what
/// the model has no use for is refused.
struct PassageProblem {
  io::Setting<PassageModel> model = io::Default(PassageModel::flat_well);
  Automatic<double> x0;
  Automatic<double> velocity;
  Automatic<double> diffusion;
  Automatic<double> mu;
  /// V = v0 |phi|^power, unless `potential` names a table of phi and V.
  Automatic<double> v0;
  Automatic<double> power;
  std::string potential;
  Automatic<double> phi0;
  Automatic<double> phi_end;
  Automatic<double> phi_uv;
  Automatic<double> momentum;  ///< dphi/dN at the start.
  PassageSettings passage;
};

io::Parameters parameters_of(PassageSettings& settings);
io::Parameters parameters_of(PassageProblem& problem);

/// Leaves `problem` as resolved. `custom.hpp` runs other models.
PassageResult passage(const comm::Context& context, PassageProblem& problem,
                      const io::Observer& observer = {});

}  // namespace lockstep::inflation
