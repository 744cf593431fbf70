/// Runs the forces of a list, and sums their results over the ranks.
#include "md/forces/force_field.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "lockstep/error.hpp"
#include "md/forces/all_pairs/tiles.hpp"
#include "md/kernels/launch.hpp"
#include "md/system/checks.hpp"
#include "md/system/overlaps.hpp"
#include "md/system/topology.hpp"

namespace lockstep::md {
namespace {

/// The largest contribution to a force in dynamics, in kJ/mol/nm.
constexpr double kForceLimit = 0x1p26;

constexpr reduce::AccumulatorShape kEnergyShape{.items = kEnergyTerms,
                                                .replicas = 16,
                                                .resolution = 0x1p-50,
                                                .limit = 0x1p100,
                                                .terms = std::uint64_t{1} << 32};

/// Validates the system and checks that it fits into memory. Returns the atom count.
int checked_atom_count(const comm::Context& context, const System& system) {
  // An atom's bytes cover the forces' tables and sums, the constraint clusters, the vectors of an
  // integrator or a minimiser, and the host's copies.
  constexpr double kAtomBytes = 1500;
  constexpr double kTermBytes = sizeof(TorsionTerm) + sizeof(TileMask);
  validate(system);
  const std::size_t terms = system.bonds.size() + system.angles.size() + system.torsions.size() +
                            system.exceptions.size() + system.restraints.size();
  const double bytes = kAtomBytes * static_cast<double>(system.atoms.size()) +
                       kTermBytes * static_cast<double>(terms);
  context.require_memory({.device = bytes, .host = bytes},
                         fmt::format("a system of {} atoms", system.atoms.size()));
  return static_cast<int>(system.atoms.size());
}

std::uint64_t max_contributions_of(const ForceList& forces, const System& system) {
  std::uint64_t total = max_sites_per_atom(system);
  for (const std::unique_ptr<Force>& force : forces) {
    total += force->max_contributions();
  }
  return std::max<std::uint64_t>(total, 1);
}

}  // namespace

// In mixed precision, a sum of dynamics fits one 64-bit limb for up to 60,000 atoms, and its
// resolution is well under the rounding of the floats that are added.
reduce::AccumulatorShape ForceSetup::atom_sum_shape(const AtomSumBounds& bounds) const {
  constexpr double kOneLimb = 0x1p46;
  constexpr double kClashLimit = 0x1p100;
  // A periodic system's pair forces all go into the lowest limb, which must have room for them.
  const bool is_periodic = system->box.exists();
  const double double_refinement = is_periodic ? 0x1p-16 : 0x1p-26;
  return {.items = std::ssize(system->atoms),
          .components = bounds.components,
          .resolution =
              bounds.limit / kOneLimb * (precision == Precision::mixed ? 1 : double_refinement),
          .limit = range == ForceRange::dynamics ? bounds.limit : kClashLimit,
          .terms = bounds.contributions,
          .is_interleaved = is_periodic};
}

ForceField::ForceField(const ForceSetup& setup, const ForceListMaker& make_list)
    : device_(&setup.context->device()),
      atoms_(checked_atom_count(*setup.context, *setup.system)),
      shard_(setup.shard()),
      forces_(make_list(setup)),
      force_sums_(
          *setup.context,
          setup.atom_sum_shape({.components = 3,
                                .limit = kForceLimit,
                                .contributions = max_contributions_of(forces_, *setup.system)})),
      energy_sums_(*setup.context, kEnergyShape),
      energy_totals_(*device_, kEnergyTerms),
      sites_(*device_, setup.system->virtual_sites),
      box_on_device_(*device_, setup.system->box.exists() ? 1 : 0) {
  if (setup.system->box.exists()) {
    set_box(setup.system->box);
  }
}

void ForceField::set_box(const Box& box) {
  box_ = box;
  box_on_device_.upload(std::array{PeriodicBox::of(box)});
}

void ForceField::place_sites(Vec3Array positions) const {
  launch(*device_, PlaceVirtualSites{device_list(sites_), positions});
}

void ForceField::add_forces(Vec3Array positions, const StepClock& clock, bool with_energies,
                            FusedWork pending) const {
  const ForceRequest request{.positions = positions,
                             .forces = force_sums_.partials(),
                             .energies = energies(with_energies),
                             .clock = clock,
                             .box = box_on_device_.data()};
  for (const std::unique_ptr<Force>& force : forces_) {
    force->add_forces(request, pending);
  }
  pending.launch_alone(*device_);
  for (const std::unique_ptr<Force>& force : forces_) {
    force->finish(request);
  }
  force_sums_.sum_over_ranks();
  launch(*device_, SpreadSiteForces{device_list(sites_), positions, total_forces(clock)});
}

std::vector<std::uint64_t> ForceField::summed_bytes() const {
  std::vector<std::uint64_t> all;
  for (const std::unique_ptr<Force>& force : forces_) {
    const std::vector<std::uint64_t> own = force->summed_bytes();
    all.insert(all.end(), own.begin(), own.end());
  }
  all.push_back(force_sums_.summed_bytes());
  return all;
}

std::vector<double> ForceField::take_energies() const {
  energy_sums_.merge_into(energy_totals_.span());
  return energy_totals_.download();
}

Evaluation evaluate(const ForceField& force_field, std::span<const double> positions) {
  exec::Device& device = force_field.device();
  const exec::Buffer<double> x(device, positions);
  const exec::Buffer<double> forces(device, positions.size());
  StepMonitor monitor(device, 0);
  force_field.add_forces({x.data()}, monitor.clock(), true);
  launch(
      device,
      StoreForces{force_field.atoms(), force_field.total_forces(monitor.clock()), {forces.data()}});
  const Energy energy = potential_of(force_field.take_energies());
  if (const std::optional<Fault> fault = monitor.take_fault();
      fault || !std::isfinite(energy.total())) {
    throw Clash(fault);
  }
  return {energy, forces.download()};
}

Evaluation evaluate(const comm::Context& context, const System& system,
                    std::span<const double> positions, Precision precision) {
  const ForceField force_field({&context, &system, precision, ForceRange::clashes});
  check_vectors(system, positions, "positions");
  try {
    return evaluate(force_field, positions);
  } catch (const Clash& clash) {
    refuse_overlap(system, system.box, positions, clash.atom);
    throw;
  }
}

}  // namespace lockstep::md
