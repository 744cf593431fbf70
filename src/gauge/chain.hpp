/// A Markov chain's state, and its ways to and from files.
#pragma once

#include <memory>
#include <optional>

#include "gauge/flow_series.hpp"
#include "gauge/loop_series.hpp"
#include "lockstep/gauge/heatbath.hpp"
#include "lockstep/gauge/run.hpp"

namespace lockstep::gauge {

/// Every rank makes every call.
class Chain {
 public:
  /// `checkpoint` is null for a fresh chain.
  Chain(const comm::Context& context, RunSettings settings, io::Notify notify,
        const io::RunFileReader* checkpoint);

  [[nodiscard]] const RunSettings& settings() const { return settings_; }
  [[nodiscard]] const History& history() const { return history_; }

  /// With the flow and loops that are due after it.
  void update();

  void keep_configuration();
  /// Returns the digest.
  reduce::Digest write_checkpoint(io::RunFileWriter& file);
  [[nodiscard]] reduce::Digest digest() const;
  void summarise_measurements(RunResult& result) const;

 private:
  [[nodiscard]] GaugeField& field() const;
  void start_afresh();
  void resume(const io::RunFileReader& file);
  void start_from_file();
  void create_updater();
  void create_measurements(const io::RunFileReader* checkpoint);
  void read_history(const io::RunFileReader& file);
  reduce::Digest write_state(io::RunFileWriter& file);

  const comm::Context* context_;
  io::Notify notify_;
  RunSettings settings_;
  History history_;
  std::string start_digest_;  ///< Of a start file's links.

  std::unique_ptr<Dynamics> dynamics_;
  std::unique_ptr<Hmc> hmc_;
  std::unique_ptr<Heatbath> heatbath_;  ///< In place of those two.
  std::optional<FlowSeries> flow_;
  std::optional<LoopSeries> loops_;
};

}  // namespace lockstep::gauge
