/// Molecular dynamics under an action that is a list of terms, each on a level of the integrator.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "gauge/action/action_term.hpp"
#include "lockstep/gauge/dynamics.hpp"

namespace lockstep::gauge {

/// The part of `Dynamics` that depends on no back end, group or action: it turns a list of moves
/// into calls of the terms. `DynamicsEngine` supplies the links and momenta.
class MolecularDynamics : public Dynamics {
 public:
  /// Adds a term, which was created for this object, to a level. Level 0 is the innermost. The
  /// terms of a level kick in the order of their addition, and the last one may fuse the drift.
  void add_term(std::unique_ptr<ActionTerm> term, int level);

  [[nodiscard]] int levels() const final { return static_cast<int>(levels_.size()); }
  void refresh_action(std::uint64_t seed, std::uint64_t step) final;
  void evolve(std::span<const Move> moves) final;
  Energy energy() final;

  /// Sets this rank's momenta, from components in the order of `Dynamics::momenta`.
  virtual void set_momenta(std::span<const double> momenta) = 0;
  /// The momenta's field, for a term's kernel. It has the layout and the precision of the links.
  [[nodiscard]] virtual void* momenta_on_device() const = 0;

 protected:
  /// Marks the current links as those that `revert` returns to.
  virtual void begin_trajectory() = 0;
  /// Queues a drift as a kernel of its own.
  virtual void drift_links(const Drift& drift) = 0;
  /// Makes later kernels wait for the halo of the last drift.
  virtual void complete_halo() = 0;
  /// Measures all of `Energy` but the action.
  virtual Energy kinetic_energy_and_plaquette() = 0;

 private:
  using Level = std::vector<std::unique_ptr<ActionTerm>>;

  void kick_and_drift(const Level& terms, double kick, const Drift& drift);

  std::vector<Level> levels_;
};

/// Does what `Dynamics::create` does, and lets the caller add further terms.
std::unique_ptr<MolecularDynamics> gauge_dynamics(const comm::Context& context,
                                                  const Theory& theory, Precision precision,
                                                  const comm::Split& split = {});

/// Creates the links and momenta for a theory, with no term yet. The theory's action only sets the
/// depth of the halo.
std::unique_ptr<MolecularDynamics> dynamics_without_action(const comm::Context& context,
                                                           const Theory& theory,
                                                           Precision precision,
                                                           const comm::Split& split = {});

}  // namespace lockstep::gauge
