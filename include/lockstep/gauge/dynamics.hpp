/// Links and momenta on the device, and their motion under a gauge action.
///
/// H = sum of p_a^2 / 2 + S, and dU/dt = sum of p_a T_a U, with tr(T_a T_b) = -delta_ab / 2.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "lockstep/gauge/field.hpp"

namespace lockstep::gauge {

/// A kick of the momenta by the force, and then a drift of the links, each for a time.
struct Move {
  double kick = 0;
  double drift = 0;
};

/// Always computed in double precision.
struct Energy {
  double kinetic = 0;
  double action = 0;
  double plaquette = 0;
};

/// Starts with unit links and zero momenta. Every rank makes every call.
class Dynamics : public virtual GaugeField {
 public:
  /// Throws an `InputError`, before allocating, if the lattice doesn't fit.
  static std::unique_ptr<Dynamics> create(const comm::Context& context, const Theory& theory,
                                          Precision precision, const comm::Split& split = {});
  /// What each rank needs, checkpoints included.
  static comm::MemoryNeed memory(const Theory& theory, Precision precision,
                                 const comm::Decomposition& lattice);

  /// Draws standard normal momenta.
  virtual void draw_momenta(std::uint64_t seed, std::uint64_t step) = 0;
  /// This rank's components. Slowest to fastest: t, z, y, x, direction, generator.
  virtual void set_momenta(std::span<const double> momenta) = 0;
  [[nodiscard]] virtual std::vector<double> momenta() const = 0;

  /// Queues the moves. The last drift also removes the rounding that took links off the group.
  virtual void evolve(std::span<const Move> moves) = 0;
  /// Puts back the links as they were before the last `evolve`.
  virtual void revert() = 0;

  virtual Energy energy() = 0;
};

}  // namespace lockstep::gauge
