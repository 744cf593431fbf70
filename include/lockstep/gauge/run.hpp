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
  automatic  ///< The heatbath where it applies.
};
enum class SaveFormat : std::uint8_t { hdf5, nersc, ildg, openqcd };

/// `parameters_of` gives each field's name, meaning and range.
struct RunSettings {
  Theory theory;
  Precision precision = Precision::fp64;
  Update update = Update::hmc;
  HmcSettings hmc;  ///< Its seed is the heatbath's too.
  bool warm_up = true;
  std::string start = "cold";
  std::uint64_t updates = 100;
  std::uint64_t discard = 0;
  std::uint64_t save_every = 0;
  SaveFormat save_format = SaveFormat::hdf5;
  /// A start file supplies `group`, `size` and `boundary` if they are `unset`.
  io::CheckpointSettings checkpoints;
  comm::Split split;

  int overrelax = 4;
  std::uint64_t flow_every = 0;
  FlowSettings flow;
  std::uint64_t loops_every = 0;
  LoopSettings loops;
};

io::Parameters parameters_of(RunSettings& settings);

/// Whether a `start` is a file's name.
inline bool names_file(const std::string& start) { return start != "cold" && start != "hot"; }

/// Those that only HMC uses.
inline constexpr std::array kHmcParameters{"integrator", "length", "steps", "warm-up"};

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
  /// Over the updates after the discarded ones.
  stats::Estimate plaquette;
  stats::Estimate exp_minus_delta_h;
  double acceptance = 0;
  /// Of the final links and the history. Flows and loops have their own, and don't change it.
  reduce::Digest digest;

  PolyakovResult polyakov;
  std::optional<FlowResult> flow;
  std::optional<LoopResult> loops;
};

/// Every rank calls it, with the same settings.
RunResult run(const comm::Context& context, const RunSettings& settings,
              const io::Observer& observer = {});

}  // namespace lockstep::gauge
