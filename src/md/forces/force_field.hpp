/// The force field: a list of forces, and the fixed-point sums to which they all add.
#pragma once

#include <span>
#include <vector>

#include "md/forces/force.hpp"
#include "md/forces/fused_work.hpp"
#include "md/forces/total_forces.hpp"
#include "md/forces/virtual_sites.hpp"

namespace lockstep::md {

/// Every rank makes every call. The context must outlive the force field.
class ForceField {
 public:
  /// Validates the system, checks that there is memory for the system and a few more per-atom
  /// vectors, and builds the list of forces.
  explicit ForceField(const ForceSetup& setup, const ForceListMaker& make_list = make_forces);

  [[nodiscard]] exec::Device& device() const { return *device_; }
  [[nodiscard]] int atoms() const { return atoms_; }
  [[nodiscard]] Shard shard() const { return shard_; }

  /// The box of a periodic system, which starts as the system's own.
  [[nodiscard]] const Box& box() const { return box_; }
  /// Waits for the device, and changes the box.
  void set_box(const Box& box);

  /// Queues the kernel that moves the virtual sites to where their parents put them.
  void place_sites(Vec3Array positions) const;

  /// Queues an evaluation of all forces, together with the caller's `pending` kernels. A kernel
  /// must then take every atom's force from `total_forces`. If energies were wanted,
  /// `take_energies` must follow that kernel. If not, forces along constraints may be left out.
  void add_forces(Vec3Array positions, const StepClock& clock, bool with_energies,
                  FusedWork pending = {}) const;

  [[nodiscard]] TotalForces total_forces(const StepClock& clock) const {
    return {force_sums_.partials(), clock};
  }
  [[nodiscard]] EnergySink energies(bool wanted = true) const {
    return {energy_sums_.partials(), wanted};
  }

  /// Returns the bytes of each sum over the ranks that `add_forces` makes, in order.
  [[nodiscard]] std::vector<std::uint64_t> summed_bytes() const;

  /// Waits for the device, and returns and clears the energies, indexed by `EnergyTerm`.
  [[nodiscard]] std::vector<double> take_energies() const;

 private:
  exec::Device* device_;
  int atoms_;
  Shard shard_;
  ForceList forces_;
  reduce::Accumulator force_sums_;
  reduce::Accumulator energy_sums_;
  exec::Buffer<double> energy_totals_;
  exec::Buffer<VirtualSite> sites_;
  Box box_;
  exec::Buffer<PeriodicBox> box_on_device_;
};

/// Computes the energy and the forces at positions that have three values for each atom. Throws an
/// `InputError` that names the atom if a force isn't finite.
Evaluation evaluate(const ForceField& force_field, std::span<const double> positions);

}  // namespace lockstep::md
