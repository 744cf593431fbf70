/// Applies `AmberOptions` as OpenMM does when it builds a system from a prmtop.
#include "md/formats/amber/prmtop_options.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <numbers>
#include <span>
#include <utility>
#include <vector>

#include "md/formats/amber/neck_parameters.hpp"
#include "md/formats/amber/prmtop_molecules.hpp"
#include "md/formats/amber/units.hpp"

namespace lockstep::md {
namespace {

void add_solvent(const PrmtopSections& sections, const AmberOptions& options, System& system) {
  // Kappa is the inverse Debye length, scaled for the layer that ions can't enter (Srinivasan and
  // others, Theor. Chem. Acc. 101, 426, 1999).
  constexpr double kIonExclusion = 0.73;
  constexpr double kDebye = 503.3355;  // The factor gives 1/nm from mol/l and K.
  constexpr double kRoomTemperature = 298.15;
  const double kappa = kIonExclusion * kDebye *
                       std::sqrt(options.salt / (options.solvent_dielectric * kRoomTemperature));
  constexpr double kCustomSurface = 28.3919551 / (4 * std::numbers::pi);
  Solvent& solvent = system.solvent;
  solvent = {.model = options.solvent,
             .is_custom = options.solvent != SolventModel::obc2 || kappa > 0,
             .solute_dielectric = options.solute_dielectric,
             .solvent_dielectric = options.solvent_dielectric,
             .kappa = kappa,
             .cutoff = options.cutoff,
             .shift = options.cutoff > 0 ? 1 / options.cutoff : 0};
  solvent.surface_tension = solvent.is_custom ? kCustomSurface : solvent.surface_tension;
  solvent.surface_tension *= options.surface ? 1 : 0;
  const auto atoms = static_cast<double>(system.atoms.size());
  const std::span<const double> radii = sections.exactly("RADII", atoms);
  const std::span<const double> scales = sections.exactly("SCREEN", atoms);
  for (std::size_t atom = 0; atom < radii.size(); ++atom) {
    solvent.atoms.push_back({system.atoms[atom].charge, radii[atom] * kAngstrom, scales[atom]});
  }
}

/// Repartitions mass: each hydrogen takes the mass that it lacks from the atom that it is bonded
/// to. Rigid water, which has a bond between its hydrogens, is left as it is.
void repartition_mass(const PrmtopSections& sections, double hydrogen_mass, System& system) {
  const std::vector<bool> is_hydrogen = hydrogens(system);
  std::vector<bool> takes = is_hydrogen;
  for (const auto& [atoms, length, k] : system.bonds) {
    if (is_hydrogen[atoms[0]] && is_hydrogen[atoms[1]]) {
      takes[atoms[0]] = takes[atoms[1]] = false;
    }
  }
  for (const auto& [atoms, length, k] : system.bonds) {
    const int light = takes[atoms[0]] ? atoms[0] : atoms[1];
    const int heavy = atoms[0] + atoms[1] - light;
    if (takes[light]) {
      system.atoms[heavy].mass -=
          hydrogen_mass - std::exchange(system.atoms[light].mass, hydrogen_mass);
      if (system.atoms[heavy].mass <= 0) {
        sections.refuse(
            "MASS", fmt::format("of atom {} (counted from 0) is too small for hydrogens of {} amu",
                                heavy, hydrogen_mass));
      }
    }
  }
}

/// Turns the bonds to hydrogen and those of rigid water into constraints, as the options ask.
void constrain_bonds(const PrmtopSections& sections, const AmberOptions& options,
                     std::size_t bonds_to_hydrogen, System& system) {
  const std::vector<bool> is_water = rigid_water_of(system);
  if (options.rigid_water.is_given() && !system.box.exists() &&
      std::ranges::count(is_water, true) == 0) {
    sections.file().refuse(
        "holds no rigid model of water, with a bond between its hydrogens, so --rigid-water has no "
        "effect");
  }
  std::vector<Bond> free;
  for (std::size_t place = 0; place < system.bonds.size(); ++place) {
    const Bond& bond = system.bonds[place];
    if ((options.constrain_hydrogens && place < bonds_to_hydrogen) ||
        (options.rigid_water && is_water[bond.atoms[0]])) {
      system.constraints.push_back({bond.atoms, bond.length});
    } else {
      free.push_back(bond);
    }
  }
  system.bonds = std::move(free);
}

}  // namespace

void apply_amber_options(const PrmtopSections& sections, const AmberOptions& options,
                         std::size_t bonds_to_hydrogen, SystemFile& file) {
  // The reaction field has OpenMM's default dielectric, unless there is an implicit solvent.
  constexpr double kOuterDielectric = 78.3;
  System& system = file.system;
  system.cutoff = options.cutoff;
  system.switch_distance = options.switch_distance;
  if (system.box.exists()) {
    system.has_dispersion_correction = options.dispersion_correction;
    file.ewald_tolerance =
        options.electrostatics == Electrostatics::pme ? *options.ewald_tolerance : 0;
  }
  system.outer_dielectric = options.solvent == SolventModel::none ? kOuterDielectric : 1;
  if (options.solvent != SolventModel::none) {
    add_solvent(sections, options, system);
  }
  if (options.solvent >= SolventModel::gbn) {
    add_neck_parameters(sections, file.labels, system);
  }
  if (options.hydrogen_mass > 0) {
    repartition_mass(sections, options.hydrogen_mass, system);
  }
  constrain_bonds(sections, options, bonds_to_hydrogen, system);
}

}  // namespace lockstep::md
