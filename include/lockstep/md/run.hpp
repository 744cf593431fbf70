/// What the commands do: energies, minimisations and runs, with their files. A setting that is left
/// out comes from the run file on resuming, and otherwise from the start, if that states it. Every
/// rank makes every call.
#pragma once

#include <limits>
#include <optional>
#include <string>
#include <vector>

#include "lockstep/io/long_run.hpp"
#include "lockstep/md/dynamics.hpp"
#include "lockstep/md/files.hpp"
#include "lockstep/optimize/settings.hpp"
#include "lockstep/stats/estimate.hpp"

namespace lockstep::md {

/// What runs and minimisations are both given.
struct Job {
  Inputs inputs;
  /// Instead of `inputs`.
  std::optional<Molecule> molecule;
  std::string state;  ///< For the final State XML. Empty: none, or a resumed job's own.
  io::CheckpointSettings checkpoints;
};

enum class Velocities : std::uint8_t {
  automatic,  ///< The state's; thermal ones if it has none, or under Langevin only zeros.
  thermal,
  zero
};

struct RunSettings {
  Job job;
  Integration integration;
  io::Setting<Velocities> velocities = io::Default(Velocities::automatic);
  /// Off leaves the centre of mass free. On holds it, at each step if the system names no interval.
  io::Setting<std::optional<bool>> remove_motion;
  /// These all count from the run's own start.
  io::Setting<std::uint64_t> steps = io::Default(10'000);
  /// Empty: those before equilibrium, as the reports show it.
  io::Setting<std::optional<std::uint64_t>> discard;
  /// Shorter runs have shorter defaults.
  io::Setting<std::uint64_t> report_every = io::Default(1000);
  io::Setting<std::uint64_t> trajectory_every = io::Default(1000);
  /// Empty: none, or a resumed run's own.
  std::string log;         ///< CSV.
  std::string trajectory;  ///< DCD.
};

io::Parameters parameters_of(Integration& integration);
io::Parameters parameters_of(RunSettings& settings);

/// One entry for the start and for each report.
struct History {
  std::vector<double> step;
  std::vector<double> time;
  std::vector<double> potential;
  std::vector<double> kinetic;
  std::vector<double> temperature;
};

struct RunResult {
  RunSettings settings;  ///< As resolved.
  Molecule end;
  Sample last;
  History history;
  /// The leading steps that the averages leave out: all, if the run never reached equilibrium.
  std::uint64_t discarded = 0;
  /// Over the reports after those. A series of under 20 autocorrelation times gives no error.
  stats::Estimate temperature;
  stats::Estimate potential;
  /// The slope of potential plus kinetic energy over those reports, in kT per ns and degree of
  /// freedom.
  double drift = std::numeric_limits<double>::quiet_NaN();
  /// Of this call's steps, with their output.
  double ns_per_day = std::numeric_limits<double>::quiet_NaN();
  io::Effort effort;
  std::uint64_t frames = 0;
  /// Of the final positions and velocities, so that it doesn't depend on what was reported.
  reduce::Digest digest;
  std::vector<std::string> warnings;
};

RunResult run(const comm::Context& context, const RunSettings& settings,
              const io::Observer& observer = {});

struct MinimizeSettings {
  Job job;
  /// Empty: mixed, and then double once rounding gets in the way.
  io::Setting<std::optional<Precision>> precision;
  /// For the root mean square of the forces' components, without those that constraints bear.
  io::Setting<double> tolerance = io::Default(1.0);
  io::Setting<std::uint64_t> steps = io::Default(10'000);
  /// For a caller that won't keep the result itself: if the job names no file for it, the state
  /// goes to the working folder, under a name that no file there has.
  bool needs_a_file = false;
};

io::Parameters parameters_of(MinimizeSettings& settings);

struct MinimizeResult {
  MinimizeSettings settings;  ///< As resolved.
  Molecule end;               ///< Without velocities.
  Energy start;               ///< With the constraints applied.
  Energy energy;
  double rms_force = 0;
  Precision precision = Precision::mixed;  ///< Of the last iterations, and of `energy`.
  optimize::Status status;
  io::Effort effort;
  reduce::Digest digest;
  std::vector<std::string> warnings;
};

/// By L-BFGS. The result meets the constraints to rounding.
MinimizeResult minimize(const comm::Context& context, const MinimizeSettings& settings,
                        const io::Observer& observer = {});

struct SinglePointSettings {
  Inputs inputs;
  io::Setting<Precision> precision = io::Default(Precision::mixed);
  std::string forces;  ///< A text file for them. Empty: none.
  bool overwrite = false;
};

io::Parameters parameters_of(SinglePointSettings& settings);

struct SinglePointResult {
  SinglePointSettings settings;  ///< As resolved.
  Molecule molecule;
  Energy energy;
  std::vector<double> forces;
  double rms_force = 0;
  /// Of the forces and the total energy.
  reduce::Digest digest;
  std::vector<std::string> warnings;
};

/// The energy and the forces at the coordinates as they are, as `md energy` gives them.
SinglePointResult single_point(const comm::Context& context, const SinglePointSettings& settings,
                               const io::Observer& observer = {});

}  // namespace lockstep::md
