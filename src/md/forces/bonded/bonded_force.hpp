/// The force of the bonds, angles, torsions, nonbonded exceptions and position restraints.
#pragma once

#include <cstdint>

#include "lockstep/exec/buffer.hpp"
#include "md/forces/bonded/potentials.hpp"
#include "md/forces/force.hpp"

namespace lockstep::md {

/// Each rank holds a contiguous share of each kind of term. The kernel is small, so the force
/// defers it to a fused launch.
class BondedForce final : public Force {
 public:
  explicit BondedForce(const ForceSetup& setup);

  [[nodiscard]] std::uint64_t max_contributions() const override { return max_contributions_; }
  void add_forces(const ForceRequest& request, FusedWork& pending) const override;

 private:
  exec::Device* device_;
  std::uint64_t max_contributions_;
  exec::Buffer<TorsionTerm> torsions_;
  exec::Buffer<Angle> angles_;
  exec::Buffer<Exception> exceptions_;
  exec::Buffer<Bond> bonds_;
  exec::Buffer<Restraint> restraints_;
};

}  // namespace lockstep::md
