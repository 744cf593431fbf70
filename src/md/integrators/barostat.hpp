/// The isotropic Monte Carlo barostat of Chow and Ferguson (Comput. Phys. Commun. 91, 283, 1995).
#pragma once

#include <cstdint>

#include "lockstep/random/stream.hpp"
#include "md/forces/force_field.hpp"
#include "md/system/molecules.hpp"

namespace lockstep::md {

/// The sizes of the trial moves come from a fixed distribution, and are not tuned. The moves thus
/// keep detailed balance, and the barostat has no state of its own.
class MonteCarloBarostat {
 public:
  MonteCarloBarostat(const comm::Context& context, const System& system, std::uint64_t seed);

  [[nodiscard]] std::uint64_t every() const { return barostat_.every; }

  /// Tries one change of the volume, at the thermal energy `kt`. An accepted move changes the
  /// positions and the force field's box. Throws an `Error` if that box doesn't suit the cut-off.
  void attempt(ForceField& force_field, Vec3Array positions, const StepClock& clock,
               std::uint64_t step, double kt) const;

 private:
  MonteCarloBarostat(const comm::Context& context, const System& system, std::uint64_t seed,
                     const Molecules& molecules);

  [[nodiscard]] double potential(const ForceField& force_field, Vec3Array positions,
                                 const StepClock& clock) const;

  const comm::Context* context_;
  Barostat barostat_;
  double cutoff_;
  random::Stream stream_;
  exec::Buffer<int> molecule_of_;
  exec::Buffer<int> sizes_;
  reduce::Accumulator sums_;
  exec::Buffer<double> trial_;
  exec::Buffer<double> scratch_;  ///< It holds the molecules' shifts, and then unwanted forces.
};

}  // namespace lockstep::md
