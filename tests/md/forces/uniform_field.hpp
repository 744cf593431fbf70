/// A force that the library doesn't have: a uniform electric field, with U = -sum q E . x.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "lockstep/exec/buffer.hpp"
#include "md/forces/force.hpp"
#include "md/kernels/launch.hpp"

namespace lockstep::test {

/// Each item is one of this rank's atoms.
struct UniformFieldKernel {
  int atoms;
  md::Shard shard;
  md::Vec3 field;
  const double* charges;
  md::ForceRequest request;

  [[nodiscard]] LOCKSTEP_HD int count() const { return shard.count(atoms); }

  LOCKSTEP_HD void operator()(int i) const {
    const int atom = shard.item(i);
    const double q = charges[atom];
    const md::Vec3 force{q * field[0], q * field[1], q * field[2]};
    request.forces.add(atom, force);
    request.energies.add(md::kRestraints, -md::dot(force, request.positions[atom]), atom);
  }
};

class UniformField final : public md::Force {
 public:
  /// The field is in kJ/mol/nm per proton charge.
  UniformField(const md::ForceSetup& setup, const md::Vec3& field)
      : device_(&setup.context->device()),
        shard_(setup.shard()),
        field_(field),
        charges_(*device_, charges_of(*setup.system)) {}

  [[nodiscard]] std::uint64_t max_contributions() const override { return 1; }

  void add_forces(const md::ForceRequest& request, md::FusedWork& /*pending*/) const override {
    md::launch(*device_, UniformFieldKernel{.atoms = static_cast<int>(charges_.size()),
                                            .shard = shard_,
                                            .field = field_,
                                            .charges = charges_.data(),
                                            .request = request});
  }

 private:
  static std::vector<double> charges_of(const md::System& system) {
    std::vector<double> charges(system.atoms.size());
    std::ranges::transform(system.atoms, charges.begin(), &md::Atom::charge);
    return charges;
  }

  exec::Device* device_;
  md::Shard shard_;
  md::Vec3 field_;
  exec::Buffer<double> charges_;
};

}  // namespace lockstep::test
