/// A Markov chain: its links, history and measurements, and their storage in run files.
#pragma once

#include <memory>
#include <optional>

#include "gauge/ensemble/flow_series.hpp"
#include "gauge/ensemble/loop_series.hpp"
#include "gauge/run/averages.hpp"
#include "gauge/run/provenance.hpp"
#include "gauge/update/molecular_dynamics.hpp"
#include "lockstep/gauge/heatbath.hpp"
#include "lockstep/gauge/run.hpp"

namespace lockstep::gauge {

class SeaAction;

/// Every rank makes every call.
class Chain {
 public:
  /// Resumes from `checkpoint`, whose values the settings that were left out must have already. A
  /// null checkpoint starts a new chain.
  Chain(const comm::Context& context, RunSettings settings, io::Log log,
        const io::RunFileReader* checkpoint);

  [[nodiscard]] const RunSettings& settings() const { return settings_; }
  [[nodiscard]] const History& history() const { return history_; }
  [[nodiscard]] const ChainState& state() const { return state_; }

  /// Makes one update, and measures the flow and the loops if they are due after it. If it throws
  /// `ExceptionalField`, the chain is as it was before.
  void update();
  /// With quarks, runs the next trajectory forwards and back, and leaves the chain as it is.
  std::optional<Reversibility> check_reversibility(const io::Log& log);

  /// Sets the number of updates that the chain is to reach, and the number to discard.
  void aim_at(std::uint64_t updates, std::optional<std::uint64_t> discard) {
    settings_.updates = updates;
    settings_.discard.storage() = discard;
  }

  [[nodiscard]] GaugeField& field() const;
  /// The labels by which another run can go on with the chain, given the current links' digest.
  [[nodiscard]] Labels labels(reduce::Digest links) const;

  /// Writes the current links to a file of their own.
  void keep_configuration();
  /// Writes the whole state, and returns its digest.
  reduce::Digest write_checkpoint(io::RunFileWriter& file);
  /// The digest of the history and of the current links, given their own digest.
  [[nodiscard]] reduce::Digest digest(reduce::Digest links) const;
  /// What enters the chain's averages. The digest and the effort are left for the caller.
  [[nodiscard]] ChainSamples samples() const;

 private:
  void start_afresh();
  void resume(const io::RunFileReader& file);
  void start_from_file();
  /// The key of a new chain's random numbers, from its physics and the digest of its start.
  [[nodiscard]] std::uint64_t new_key(reduce::Digest start);
  void create_updater();
  void create_hmc();
  void run_trajectory(std::uint64_t index);
  /// The integrator's steps in the next trajectory.
  [[nodiscard]] int steps() const;
  [[nodiscard]] Provenance provenance() const;
  [[nodiscard]] Selection selection(const Records& records, std::uint64_t discarded) const;
  void create_measurements(const io::RunFileReader* checkpoint);
  void read_history(const io::RunFileReader& file);
  reduce::Digest write_state(io::RunFileWriter& file, const Configuration& links,
                             const Provenance& provenance);

  const comm::Context* context_;
  io::Log log_;
  RunSettings settings_;
  History history_;
  ChainState state_;
  std::string start_digest_;  ///< The digest of the start file's links, if there is one.

  std::unique_ptr<MolecularDynamics> dynamics_;
  const SeaAction* sea_ = nullptr;  ///< The term of `dynamics_` for the quarks, if there are any.
  std::unique_ptr<Hmc> hmc_;
  std::unique_ptr<Heatbath> heatbath_;  ///< A chain has either this, or `dynamics_` and `hmc_`.
  std::optional<FlowSeries> flow_;
  std::optional<LoopSeries> loops_;
};

/// Warns if a chain is not in equilibrium, or seldom moves.
void warn_of_weak_chain(const ChainSamples& samples, const ChainState& state, const io::Log& log);

/// Describes a chain's last update, for a line of progress.
std::string latest_values(const History& history);

}  // namespace lockstep::gauge
