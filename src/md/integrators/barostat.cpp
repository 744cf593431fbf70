/// Proposes a change of the volume, and accepts or rejects it by Metropolis's rule.
#include "md/integrators/barostat.hpp"

#include <fmt/format.h>

#include <cmath>
#include <string>

#include "lockstep/error.hpp"
#include "md/integrators/barostat_kernels.hpp"
#include "md/kernels/launch.hpp"
#include "md/system/checks.hpp"

namespace lockstep::md {
namespace {

/// One bar, in kJ/mol/nm^3.
constexpr double kBar = 0.0602214076;

/// Returns a change of ln V, from a uniform number. Times the root of the count of molecules, a
/// move of about 0.1 suits a liquid, and one of about 1 a gas. The sizes are log-uniform around
/// those.
double log_volume_change(double uniform, double molecules) {
  constexpr double kSmallest = 0.04;
  constexpr double kLargest = 0.6;
  const double size = kSmallest * std::pow(kLargest / kSmallest, std::abs(2 * uniform - 1));
  return std::copysign(size, uniform - 0.5) / std::sqrt(molecules);
}

}  // namespace

MonteCarloBarostat::MonteCarloBarostat(const comm::Context& context, const System& system,
                                       std::uint64_t seed)
    : MonteCarloBarostat(context, system, seed, Molecules(system)) {}

MonteCarloBarostat::MonteCarloBarostat(const comm::Context& context, const System& system,
                                       std::uint64_t seed, const Molecules& molecules)
    : context_(&context),
      barostat_(system.barostat),
      cutoff_(longest_cutoff(system)),
      stream_(seed, "md.barostat"),
      molecule_of_(context.device(), molecules.of_atom),
      sizes_(context.device(), molecules.sizes),
      sums_(context, {.items = std::ssize(molecules.sizes),
                      .components = 3,
                      .resolution = 0x1p-20,
                      .limit = 0x1p21,
                      .terms = system.atoms.size()}),
      trial_(context.device(), 3 * system.atoms.size()),
      scratch_(context.device(), trial_.size()) {}

double MonteCarloBarostat::potential(const ForceField& force_field, Vec3Array positions,
                                     const StepClock& clock) const {
  force_field.add_forces(positions, clock, true);
  launch(context_->device(),
         StoreForces{force_field.atoms(), force_field.total_forces(clock), {scratch_.data()}});
  return potential_of(force_field.take_energies()).total();
}

void MonteCarloBarostat::attempt(ForceField& force_field, Vec3Array positions,
                                 const StepClock& clock, std::uint64_t step, double kt) const {
  exec::Device& device = context_->device();
  const auto molecules = static_cast<double>(sizes_.size());
  const auto [for_size, for_acceptance] = stream_.uniforms({.step = step});
  const double change = log_volume_change(for_size, molecules);
  const double stretch = std::expm1(change / 3);
  const Box before = force_field.box();
  Box after = before;
  for (Vec3& vector : after.vectors) {
    vector = add_scaled(vector, stretch, vector);
  }
  for (const auto stage :
       {ScaleMolecules::kSumPositions, ScaleMolecules::kFindShifts, ScaleMolecules::kShiftAtoms}) {
    launch(device, ScaleMolecules{.stage = stage,
                                  .atoms = force_field.atoms(),
                                  .molecules = static_cast<int>(sizes_.size()),
                                  .molecule_of = molecule_of_.data(),
                                  .sizes = sizes_.data(),
                                  .stretch = stretch,
                                  .sums = sums_.partials(),
                                  .shifts = {scratch_.data()},
                                  .positions = positions,
                                  .trial = {trial_.data()}});
  }
  const Vec3Array trial{trial_.data()};
  force_field.place_sites(trial);
  const double old_energy = potential(force_field, positions, clock);
  force_field.set_box(after);
  // Moves in ln V bring one more power of the volume into the weight.
  const double work = potential(force_field, trial, clock) - old_energy +
                      barostat_.pressure * kBar * (after.volume() - before.volume()) -
                      (molecules + 1) * kt * change;
  if (work <= -kt * std::log(for_acceptance)) {
    device.copy(positions.values, trial_.data(), trial_.span().size_bytes(), exec::Stream::compute);
  } else {
    force_field.set_box(before);
  }
  if (const std::string flaw = flaw_of(force_field.box(), cutoff_); !flaw.empty()) {
    context_->ranks().together([&] {
      throw Error(fmt::format("at step {}, the barostat has changed the volume so far that {}",
                              step, flaw));
    });
  }
}

}  // namespace lockstep::md
