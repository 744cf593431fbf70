/// A whole Markov chain: start, updates, checkpoints, kept configurations and averages.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "lockstep/gauge/hmc.hpp"
#include "lockstep/io/checkpoints.hpp"
#include "lockstep/stats/estimate.hpp"

namespace lockstep::gauge {

enum class Update : std::uint8_t { hmc };
enum class SaveFormat : std::uint8_t { hdf5, nersc };

/// `parameters_of` gives each field's name, meaning and range.
struct RunSettings {
  Theory theory;
  Precision precision = Precision::fp64;
  Update update = Update::hmc;
  HmcSettings hmc;
  bool warm_up = true;
  std::string start = "cold";
  std::uint64_t updates = 100;
  std::uint64_t discard = 0;
  std::uint64_t save_every = 0;
  SaveFormat save_format = SaveFormat::hdf5;
  io::CheckpointSettings checkpoints;
  comm::Split split;

  /// Parameters that the user left out. A checkpoint supplies these, and a start file supplies
  /// `group` and `size`; any others must agree with the file.
  io::Names unset;
};

io::Parameters parameters_of(RunSettings& settings);

/// Parameters that other commands share with a run.
io::Parameter grid_parameter(comm::Split& split);
io::Binding bind(Precision& precision);

/// One value for each update, the discarded ones included.
struct History {
  std::vector<double> plaquette;
  std::vector<double> delta_h;
  std::vector<double> accepted;  ///< 1 or 0.
  /// The leading updates that skipped the Metropolis test.
  std::uint64_t warm_up_updates = 0;

  [[nodiscard]] std::uint64_t size() const { return plaquette.size(); }
};

struct RunResult {
  RunSettings settings;  ///< With every default resolved.
  History history;
  std::uint64_t resumed_at = 0;  ///< Updates that the checkpoint held.
  /// Over the updates after the discarded ones.
  stats::Estimate plaquette;
  stats::Estimate exp_minus_delta_h;
  double acceptance = 0;
  /// Of the final links and the history.
  reduce::Digest digest;
};

/// Called on every rank.
struct RunObserver {
  io::Notify notify = [](const std::string& /*notice*/) {};
  /// Before the first update and after each, with the total that is asked for.
  std::function<void(const History&, std::uint64_t)> progress = [](const History& /*history*/,
                                                                   std::uint64_t /*total*/) {};
};

/// Every rank calls it, with the same settings.
RunResult run(const comm::Context& context, const RunSettings& settings,
              const RunObserver& observer = {});

}  // namespace lockstep::gauge
