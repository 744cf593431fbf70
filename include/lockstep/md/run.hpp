/// Whole runs and minimisations, with their files. Every rank makes every call.
#pragma once

#include <limits>
#include <optional>

#include "lockstep/io/long_run.hpp"
#include "lockstep/md/dynamics.hpp"
#include "lockstep/md/files.hpp"
#include "lockstep/optimize/settings.hpp"
#include "lockstep/stats/estimate.hpp"

namespace lockstep::md {

/// What runs and minimisations are both given.
struct Job {
  Inputs inputs;
  /// If there is one, `inputs` isn't used.
  std::optional<Molecule> molecule;
  std::string state;  ///< For the final State XML. Empty: none.
  io::CheckpointSettings checkpoints;
};

enum class Velocities : std::uint8_t {
  automatic,  ///< The state's, or thermal ones if it has none.
  thermal,
  zero
};

struct RunSettings {
  Job job;
  /// If `dt` is unset and the system has no constraints, the run takes 0.001.
  Integration integration;
  Velocities velocities = Velocities::automatic;
  /// Off leaves the centre of mass free. On holds it, at each step if the system names no interval.
  std::optional<bool> remove_motion;
  /// These all count from the run's own start.
  std::uint64_t steps = 10'000;
  std::uint64_t discard = 0;
  std::uint64_t report_every = 1000;
  std::uint64_t trajectory_every = 1000;
  std::string log;         ///< CSV. Empty: none.
  std::string trajectory;  ///< DCD. Empty: none.
};

io::Parameter precision_parameter(Precision& precision);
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
  /// Over the reports after `discard` steps.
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
};

RunResult run(const comm::Context& context, const RunSettings& settings,
              const io::Observer& observer = {});

struct MinimizeSettings {
  Job job;
  Precision precision = Precision::mixed;
  /// For the root mean square of the forces' components, without those that constraints bear.
  double tolerance = 1;
  std::uint64_t steps = 10'000;
};

io::Parameters parameters_of(MinimizeSettings& settings);

struct MinimizeResult {
  MinimizeSettings settings;  ///< As resolved.
  Molecule end;               ///< Without velocities.
  Energy start;               ///< With the constraints applied.
  Energy energy;
  double rms_force = 0;
  optimize::Status status;
  io::Effort effort;
  reduce::Digest digest;
};

/// By L-BFGS. The result meets the constraints to rounding.
MinimizeResult minimize(const comm::Context& context, const MinimizeSettings& settings,
                        const io::Observer& observer = {});

}  // namespace lockstep::md
