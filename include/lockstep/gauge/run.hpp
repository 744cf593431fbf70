/// A whole Markov chain: start, updates, checkpoints, kept configurations and averages.
#pragma once

#include <array>
#include <cstdint>
#include <limits>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "lockstep/gauge/files.hpp"
#include "lockstep/gauge/flow.hpp"
#include "lockstep/gauge/hmc.hpp"
#include "lockstep/gauge/loops.hpp"
#include "lockstep/gauge/sea_quarks.hpp"
#include "lockstep/io/long_run.hpp"
#include "lockstep/stats/estimate.hpp"

namespace lockstep::gauge {

inline constexpr double kMaxBeta = 1e6;
/// Every rank holds a run's whole history, at up to 48 bytes an update.
inline constexpr std::uint64_t kMaxUpdates = 100'000'000;

enum class Update : std::uint8_t {
  hmc,
  heatbath,  ///< One heatbath sweep, followed by the overrelaxation sweeps.
  automatic  ///< The heatbath where it applies, unless one of HMC's settings is given.
};
enum class SaveFormat : std::uint8_t { hdf5, nersc, ildg, openqcd, milc };

/// `parameters_of` gives each member's name, meaning and range.
struct RunSettings {
  TheorySettings theory;
  io::Setting<Precision> precision = io::Default(Precision::fp64);
  io::Setting<Update> update = io::Default(Update::automatic);
  HmcSettings hmc;  ///< The seed in here also serves the heatbath.
  io::Setting<bool> warm_up = io::Default(true);
  io::Setting<std::string> start = io::Default("cold");
  io::Setting<std::uint64_t> updates = io::Default(100);
  /// The number of thermalisation updates. If it is empty, it is found from the time series.
  io::Setting<std::optional<std::uint64_t>> discard;
  io::Setting<std::uint64_t> save_every = io::Default(0);
  io::Setting<SaveFormat> save_format = io::Default(SaveFormat::hdf5);
  io::CheckpointSettings checkpoints;
  comm::Split split;
  io::Setting<int> overrelax = io::Default(4);
  io::Setting<std::uint64_t> flow_every = io::Default(0);
  FlowSettings flow;
  io::Setting<std::uint64_t> loops_every = io::Default(0);
  LoopSettings loops;
  /// Whether a report shows the flow's time slices, which the result holds in any case.
  io::Setting<bool> flow_slices;
  /// Which replica of a set this run is. It selects the random numbers, as the seed does.
  io::Setting<std::uint64_t> replica_index = io::Default(0);
  SeaQuarks quarks;
};

io::Parameters parameters_of(RunSettings& settings);

/// Whether a `start` is a file's name.
inline bool names_file(const std::string& start) { return start != "cold" && start != "hot"; }

/// The parameter `grid`, which other commands share with a run.
io::Parameter grid_parameter(comm::Split& split);
/// Binds a precision to its words, such as "double" and "single".
io::Binding bind(Precision& precision);
/// The parameters of a lattice, for files that don't state them.
io::Parameters parameters_of(FileHints& hints);

/// A chain's time series, with one value for each update, including the discarded ones.
struct History {
  std::vector<double> plaquette;
  std::vector<double> delta_h;   ///< HMC's energy errors. It is empty for the heatbath.
  std::vector<double> accepted;  ///< HMC's decisions, as 1 or 0. It is empty for the heatbath.
  /// The number of leading updates that skipped the Metropolis test.
  std::uint64_t warm_up_updates = 0;
  /// The mean Polyakov loop's real and imaginary parts. Both are empty if time has ends.
  std::vector<double> polyakov_re;
  std::vector<double> polyakov_im;
  /// The iterations of all of a trajectory's solves. It is empty without quarks.
  std::vector<double> solver_iterations;
  /// dS/d eta. It is empty unless both ends have the standard SF background.
  std::vector<double> action_derivative;

  [[nodiscard]] std::uint64_t size() const { return plaquette.size(); }
};

/// The averages over the updates that are not discarded, of one chain or of several replicas.
struct Averages {
  stats::Estimate plaquette;
  stats::Estimate exp_minus_delta_h;
  /// The share of those updates that was accepted, or of all updates if all are discarded.
  double acceptance = 0;
  PolyakovResult polyakov;
  std::optional<FlowResult> flow;
  std::optional<LoopResult> loops;
  /// The mean over the updates that `acceptance` counts. It is NaN without quarks.
  double solver_iterations = std::numeric_limits<double>::quiet_NaN();
  /// The SF coupling, gbar^2 = k / <dS/d eta>, and that mean. Both are NaN on other lattices.
  stats::Estimate sf_coupling, action_derivative;
};

struct RunResult : Averages {
  RunSettings settings;  ///< The settings, with every default resolved.
  History history;
  io::Effort effort;
  /// The number of leading updates that the averages leave out. It is all of them if the chain is
  /// not yet in equilibrium.
  std::uint64_t discarded = 0;
  int steps = 0;  ///< The integrator's steps in HMC's last trajectory, after tuning.
  /// The digest of the final links and the history. Flows and loops have digests of their own, and
  /// don't change this one.
  reduce::Digest digest;
  std::vector<std::string> warnings;
  /// This rank's part of the last links, with the labels of a kept configuration. It is null unless
  /// the observer `takes_data`, and for a replica.
  std::shared_ptr<const Configuration> links;
  /// The check of the trajectory that would come next. Only a run with quarks makes it.
  std::optional<Reversibility> reversibility;
};

/// Does what `lockstep gauge run` does. Every rank calls it, with the same settings.
RunResult run(const comm::Context& context, const RunSettings& settings,
              const io::Observer& observer = {});

}  // namespace lockstep::gauge
