/// A Markov chain's state, and its ways to and from files.
#pragma once

#include <memory>
#include <optional>

#include "gauge/flow_series.hpp"
#include "gauge/loop_series.hpp"
#include "gauge/provenance.hpp"
#include "lockstep/gauge/heatbath.hpp"
#include "lockstep/gauge/run.hpp"

namespace lockstep::gauge {

/// Every rank makes every call.
class Chain {
 public:
  /// `checkpoint` is null for a fresh chain.
  Chain(const comm::Context& context, RunSettings settings, io::Log log,
        const io::RunFileReader* checkpoint);

  [[nodiscard]] const RunSettings& settings() const { return settings_; }
  [[nodiscard]] const History& history() const { return history_; }
  [[nodiscard]] const ChainState& state() const { return state_; }

  /// With the flow and loops that are due after it.
  void update();

  void keep_configuration();
  /// Returns the digest.
  reduce::Digest write_checkpoint(io::RunFileWriter& file);
  [[nodiscard]] reduce::Digest digest() const;
  /// Over the updates after `result.discarded`.
  void summarise_measurements(RunResult& result) const;

 private:
  [[nodiscard]] GaugeField& field() const;
  void start_afresh();
  void resume(const io::RunFileReader& file);
  void start_from_file();
  /// Of a new chain.
  [[nodiscard]] std::uint64_t new_key(reduce::Digest start);
  void create_updater();
  void create_hmc();
  void tune_steps(const Trajectory& trajectory);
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
  std::string start_digest_;  ///< Of a start file's links.

  std::unique_ptr<Dynamics> dynamics_;
  std::unique_ptr<Hmc> hmc_;
  std::unique_ptr<Heatbath> heatbath_;  ///< In place of those two.
  std::optional<FlowSeries> flow_;
  std::optional<LoopSeries> loops_;
};

}  // namespace lockstep::gauge
