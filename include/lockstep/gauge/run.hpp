/// A whole Markov chain: start, updates, checkpoints, kept configurations and averages.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "lockstep/gauge/files.hpp"
#include "lockstep/gauge/flow.hpp"
#include "lockstep/gauge/hmc.hpp"
#include "lockstep/gauge/loops.hpp"
#include "lockstep/io/long_run.hpp"
#include "lockstep/stats/estimate.hpp"

namespace lockstep::gauge {

enum class Update : std::uint8_t {
  hmc,
  heatbath,  ///< One sweep, and then those of overrelaxation.
  automatic  ///< The heatbath where it applies, unless one of HMC's settings is given.
};
enum class SaveFormat : std::uint8_t { hdf5, nersc, ildg, openqcd };

/// `parameters_of` gives each field's name, meaning and range.
struct RunSettings {
  TheorySettings theory;
  io::Setting<Precision> precision = io::Default(Precision::fp64);
  io::Setting<Update> update = io::Default(Update::automatic);
  HmcSettings hmc;  ///< Its seed is the heatbath's too.
  io::Setting<bool> warm_up = io::Default(true);
  io::Setting<std::string> start = io::Default("cold");
  io::Setting<std::uint64_t> updates = io::Default(100);
  io::Setting<std::optional<std::uint64_t>> discard;  ///< None: found from the series.
  io::Setting<std::uint64_t> save_every = io::Default(0);
  io::Setting<SaveFormat> save_format = io::Default(SaveFormat::hdf5);
  io::CheckpointSettings checkpoints;
  comm::Split split;
  io::Setting<int> overrelax = io::Default(4);
  io::Setting<std::uint64_t> flow_every = io::Default(0);
  FlowSettings flow;
  io::Setting<std::uint64_t> loops_every = io::Default(0);
  LoopSettings loops;
  io::Setting<bool> flow_slices;  ///< For a report; the result has the slices in any case.
};

io::Parameters parameters_of(RunSettings& settings);

/// Whether a `start` is a file's name.
inline bool names_file(const std::string& start) { return start != "cold" && start != "hot"; }

/// Parameters that other commands share with a run.
io::Parameter grid_parameter(comm::Split& split);
io::Binding bind(Precision& precision);
/// `group` and `size`, for files that don't state them.
io::Parameters parameters_of(FileHints& hints);

/// One value for each update, the discarded ones included.
struct History {
  std::vector<double> plaquette;
  std::vector<double> delta_h;   ///< This and the next are empty for the heatbath.
  std::vector<double> accepted;  ///< 1 or 0.
  /// The leading updates that skipped the Metropolis test.
  std::uint64_t warm_up_updates = 0;
  /// Empty on an open lattice. A run file without them gets them from where it is resumed.
  std::vector<double> polyakov_re;
  std::vector<double> polyakov_im;

  [[nodiscard]] std::uint64_t size() const { return plaquette.size(); }
};

struct RunResult {
  RunSettings settings;  ///< With every default resolved.
  History history;
  io::Effort effort;
  /// The leading updates that the averages leave out: all, if the chain is not yet in equilibrium.
  std::uint64_t discarded = 0;
  /// Over the updates after those.
  stats::Estimate plaquette;
  stats::Estimate exp_minus_delta_h;
  double acceptance = 0;  ///< Over all the updates, if none is left.
  int steps = 0;          ///< In HMC's last trajectory, as tuned.
  /// Of the final links and the history. Flows and loops have their own, and don't change it.
  reduce::Digest digest;

  PolyakovResult polyakov;
  std::optional<FlowResult> flow;
  std::optional<LoopResult> loops;
  std::vector<std::string> warnings;
};

/// Every rank calls it, with the same settings.
RunResult run(const comm::Context& context, const RunSettings& settings,
              const io::Observer& observer = {});

}  // namespace lockstep::gauge
