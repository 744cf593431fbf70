/// Links and momenta on the device, and their motion under an action.
///
/// The Hamiltonian is H = sum of p_a^2 / 2 + S. The links move by dU/dt = sum of p_a T_a U, where
/// the generators have tr(T_a T_b) = -delta_ab / 2. The action S is a sum of terms, each on a level
/// of the integrator.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "lockstep/gauge/field.hpp"
#include "lockstep/gauge/integrator.hpp"

namespace lockstep::gauge {

/// The two parts of H, and the mean plaquette. All are computed in double precision.
struct Energy {
  double kinetic = 0;
  double action = 0;
  double plaquette = 0;
};

/// The phase space of HMC. It starts with unit links and zero momenta. Every rank makes every call.
class Dynamics : public virtual GaugeField {
 public:
  /// Creates the dynamics of the theory's gauge action, as one term on level 0. Throws an
  /// `InputError`, before allocating, if the lattice doesn't fit in memory.
  static std::unique_ptr<Dynamics> create(const comm::Context& context, const Theory& theory,
                                          Precision precision, const comm::Split& split = {});
  /// The memory that each rank needs, including that for writing checkpoints.
  static comm::MemoryNeed memory(const Theory& theory, Precision precision,
                                 const comm::Decomposition& lattice);

  /// The number of integrator levels that the action's terms lie on.
  [[nodiscard]] virtual int levels() const = 0;

  /// Draws standard normal momenta. `step` selects the random numbers.
  virtual void draw_momenta(std::uint64_t seed, std::uint64_t step) = 0;
  /// Draws the auxiliary fields of those terms of the action that have any.
  virtual void refresh_action(std::uint64_t seed, std::uint64_t step) = 0;
  /// This rank's momenta. The indices, slowest first, are t, z, y, x, direction and generator.
  [[nodiscard]] virtual std::vector<double> momenta() const = 0;

  /// Queues the moves. The last drift also reunitarises the links, to remove rounding errors.
  virtual void evolve(std::span<const Move> moves) = 0;
  /// Puts back the links as they were before the last `evolve`.
  virtual void revert() = 0;

  virtual Energy energy() = 0;
};

}  // namespace lockstep::gauge
