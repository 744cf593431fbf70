/// The distribution of e-folds to the end of inflation. Every rank makes every call.
#pragma once

#include "lockstep/inflation/sampling.hpp"
#include "lockstep/reduce/digest.hpp"

namespace lockstep::inflation {

struct PassageSettings {
  std::optional<double> dt;  ///< None: from the model's time scales.
  std::uint64_t bins = 100;
  /// The histogram's range. None: as far as the distribution's tails reach.
  std::optional<double> least;
  std::optional<double> most;
  /// The probability to which the tails are followed. None: 1e-20, or 1e-6 if `plain`.
  std::optional<double> tail;
  bool plain = false;  ///< Without importance sampling.
  std::uint64_t most_steps = 1'000'000;
  Sampling sampling;
};

struct PassageResult {
  PassageSettings settings;  ///< As resolved.
  /// Runs that met the cap count as ending there, so with any of them these are too low.
  double mean = 0;
  double mean_error = 0;
  double variance = 0;
  std::uint64_t capped = 0;  ///< Runs that met the cap on the steps.
  /// Probabilities: of meeting the cap, and of ending before and after the histogram.
  double capped_share = 0;
  double share_below = 0;
  double share_above = 0;

  std::vector<double> edges;
  /// One value for each bin. The density is the bin's probability over its width. Its error is NaN
  /// where no run ended.
  std::vector<double> efolds;
  std::vector<double> density;
  std::vector<double> density_error;
  std::vector<double> effective_samples;
  std::vector<bool> reliable;
  /// What casts doubt on the result, each with its remedy.
  std::vector<std::string> warnings;
  io::Effort effort;
  reduce::Digest digest;  ///< Of the columns and the figures above them.
};

std::vector<Column> columns_of(const PassageResult& result);

enum class PassageModel : std::uint8_t { drift_diffusion, flat_well, slow_roll, ultra_slow_roll };

/// A built-in model, in reduced Planck units. What is left out gets that model's default, and what
/// the model has no use for is refused.
struct PassageProblem {
  PassageModel model = PassageModel::flat_well;
  std::optional<double> x0;
  std::optional<double> velocity;
  std::optional<double> diffusion;
  std::optional<double> mu;
  /// V = v0 |phi|^power, unless `potential` names a table of phi and V.
  std::optional<double> v0;
  std::optional<double> power;
  std::string potential;
  std::optional<double> phi0;
  std::optional<double> phi_end;
  std::optional<double> phi_uv;
  std::optional<double> momentum;  ///< dphi/dN at the start.
  PassageSettings passage;
};

io::Parameters parameters_of(PassageSettings& settings);
io::Parameters parameters_of(PassageProblem& problem);

/// Leaves `problem` as resolved. `custom.hpp` runs other models.
PassageResult passage(const comm::Context& context, PassageProblem& problem,
                      const io::Observer& observer = {});

}  // namespace lockstep::inflation
