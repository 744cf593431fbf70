/// Dynamics that their user steps and changes, call by call.
#pragma once

#include <memory>
#include <string>

#include "lockstep/md/run.hpp"

namespace lockstep::md {

/// Until the user changes something, the steps are those of a run with the same settings, however
/// they are grouped into calls. Every rank makes every call, except for the accessors. The context
/// must outlive this object.
class SteeredDynamics {
 public:
  SteeredDynamics(const comm::Context& context, RunSettings settings, const io::Observer& observer);

  [[nodiscard]] const System& system() const { return molecule_.system; }
  /// The current state, with the provenance by which a run can go on from it.
  [[nodiscard]] State state() const;
  [[nodiscard]] std::uint64_t steps() const { return molecule_.state.step + done_; }
  [[nodiscard]] double time() const;
  [[nodiscard]] double temperature() const { return settings_.integration.temperature; }
  /// The integrator on the device. Any `set_` call replaces it.
  [[nodiscard]] std::shared_ptr<const Dynamics> on_device() const { return dynamics_; }
  [[nodiscard]] const exec::Device& device() const { return context_->device(); }

  /// Takes time steps. If the observer asks to stop, the steps so far are kept.
  void step(std::uint64_t steps, const io::Observer& observer);
  [[nodiscard]] Sample sample();
  [[nodiscard]] std::vector<double> forces() const;

  /// These two take the name of an array in memory. If they throw, nothing has changed.
  void set_positions(const std::string& name);
  void set_velocities(const std::string& name);
  /// Sets the thermostat's temperature, in K, and ends any ramp. The velocities stay as they are.
  void set_temperature(double temperature);

  /// Writes the state as a State XML.
  void save(const io::CheckpointSettings& file, const io::Observer& observer);

 private:
  [[nodiscard]] std::vector<double> vectors_named(const std::string& name) const;
  void restart(const State& state, const Integration& integration);
  void require_intact() const;

  const comm::Context* context_;
  RunSettings settings_;
  Molecule molecule_;  ///< The system, and the first state.
  std::uint64_t key_ = 0;
  Provenance provenance_;
  std::shared_ptr<Dynamics> dynamics_;
  std::uint64_t done_ = 0;
  bool has_failed_ = false;  ///< Whether a step has failed, which leaves a state of no use.
};

}  // namespace lockstep::md
