/// Lists the numbers of each part of a system once, for both the range checks and the digests.
#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <limits>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "fft/lines.hpp"
#include "lockstep/md/system.hpp"

namespace lockstep::md {

/// One of a term's numbers, with its allowed range.
struct RangedValue {
  std::string_view name;
  double value;
  double min;
  double max;
};

inline constexpr double kMaxLength = 1e6;  // The unit is nm.
inline constexpr double kMaxForceConstant = 1e12;
inline constexpr double kMaxCharge = 1e3;

inline std::vector<RangedValue> numbers_of(const Atom& atom) {
  return {{"mass", atom.mass, atom.mass == 0 ? 0 : 1e-6, 1e12},
          {"charge", atom.charge, -kMaxCharge, kMaxCharge},
          {"sigma", atom.sigma, 0, 100},
          {"epsilon", atom.epsilon, 0, 1e6}};
}
inline std::vector<RangedValue> numbers_of(const Bond& bond) {
  return {{"length", bond.length, 0, kMaxLength},
          {"force constant", bond.k, -kMaxForceConstant, kMaxForceConstant}};
}
inline std::vector<RangedValue> numbers_of(const Angle& angle) {
  return {{"angle, in radians,", angle.angle, -7, 7},
          {"force constant", angle.k, -kMaxForceConstant, kMaxForceConstant}};
}
inline std::vector<RangedValue> numbers_of(const Torsion& torsion) {
  return {{"periodicity", static_cast<double>(torsion.periodicity), 0, 100},
          {"phase", torsion.phase, -1e3, 1e3},
          {"force constant", torsion.k, -kMaxForceConstant, kMaxForceConstant}};
}
inline std::vector<RangedValue> numbers_of(const Exception& pair) {
  return {{"charge product", pair.charge_product, -1e6, 1e6},
          {"sigma", pair.sigma, 0, 100},
          {"epsilon", pair.epsilon, 0, 1e6}};
}
inline std::vector<RangedValue> numbers_of(const Restraint& restraint) {
  const auto [x, y, z] = restraint.position;
  return {{"x", x, -kMaxLength, kMaxLength},
          {"y", y, -kMaxLength, kMaxLength},
          {"z", z, -kMaxLength, kMaxLength},
          {"force constant", restraint.k, -kMaxForceConstant, kMaxForceConstant}};
}
inline std::vector<RangedValue> numbers_of(const Constraint& constraint) {
  return {{"length", constraint.length, 1e-3, 100}};
}
inline std::vector<RangedValue> numbers_of(const SolventAtom& atom) {
  return {{"charge", atom.charge, -kMaxCharge, kMaxCharge},
          {"radius", atom.radius, 0.01, 100},
          {"scale", atom.scale, -100, 100}};
}
inline std::vector<RangedValue> numbers_of(const Solvent& solvent) {
  return {{"model", static_cast<double>(solvent.model), 0, 5},
          {"form", solvent.is_custom ? 1.0 : 0.0, 0, 1},
          {"solute dielectric", solvent.solute_dielectric, 1e-3, 1e12},
          {"solvent dielectric", solvent.solvent_dielectric, 1e-3, 1e12},
          {"kappa", solvent.kappa, 0, 1e3},
          {"surface tension", solvent.surface_tension, -1e6, 1e6},
          {"cut-off", solvent.cutoff, 0, kMaxLength},
          {"shift", solvent.shift, 0, 1e3}};
}
inline std::vector<RangedValue> numbers_of(const System& system) {
  return {{"cut-off", system.cutoff, 0, kMaxLength},
          {"reaction field's dielectric", system.outer_dielectric, 0, 1e12}};
}
inline std::vector<RangedValue> numbers_of(std::uint64_t interval) {
  return {{"interval", static_cast<double>(interval), 0, kMaxSteps}};
}

inline std::vector<RangedValue> numbers_of(const Improper& improper) {
  return {{"angle, in radians,", improper.angle, -7, 7},
          {"force constant", improper.k, -kMaxForceConstant, kMaxForceConstant},
          {"form", improper.wraps ? 1.0 : 0.0, 0, 1}};
}

inline std::vector<RangedValue> numbers_of(const LennardJonesPair& pair) {
  return {{"sigma", pair.sigma, 0, 100}, {"epsilon", pair.epsilon, -1e6, 1e6}};
}

/// Returns the values as numbers of one name and range.
template <class Values>
std::vector<RangedValue> all_in_range(std::string_view name, const Values& values, double min,
                                      double max, std::vector<RangedValue> earlier = {}) {
  for (const auto value : values) {
    earlier.push_back({name, static_cast<double>(value), min, max});
  }
  return earlier;
}

inline std::vector<RangedValue> numbers_of(const Cmap& map) {
  return all_in_range("energy", map.energies, -kMaxForceConstant, kMaxForceConstant,
                      {{"size", static_cast<double>(map.size), 2, 1000}});
}

inline std::vector<RangedValue> numbers_of(const CmapTorsion& torsion) {
  return {{"map", static_cast<double>(torsion.map), 0, 1e6}};
}

inline std::vector<RangedValue> numbers_of(const LennardJonesTable& table) {
  return all_in_range("repulsion", table.repulsion, -1e12, 1e12,
                      all_in_range("attraction", table.attraction, -1e12, 1e12,
                                   all_in_range("type", table.types, 0, table.size - 1)));
}

inline std::vector<RangedValue> numbers_of(const VirtualSite& site) {
  std::vector<RangedValue> numbers =
      all_in_range("offset", site.offset, -kMaxLength, kMaxLength,
                   {{"atom", static_cast<double>(site.site), 0, kMaxAtoms},
                    {"form", site.is_orthonormal ? 1.0 : 0.0, 0, 1}});
  for (const auto& weights : {site.origin_weights, site.u_weights, site.v_weights}) {
    numbers = all_in_range("weight", weights, -1e3, 1e3, numbers);
  }
  return numbers;
}

inline std::vector<RangedValue> numbers_of(const Neck& neck) {
  std::vector<RangedValue> numbers = all_in_range(
      "peak", neck.peaks, -1e3, 1e3, all_in_range("distance", neck.peak_distances, 0, 100));
  for (const auto& [alpha, beta, gamma, kind] : neck.atoms) {
    numbers =
        all_in_range("coefficient", std::array{alpha, beta, gamma}, -1e3, 1e3, std::move(numbers));
    numbers.push_back({"kind of atom", static_cast<double>(kind), 0, neck.kinds - 1.0});
  }
  return numbers;
}

inline std::vector<RangedValue> numbers_of(const Ewald& ewald) {
  return all_in_range("count of points along an edge", ewald.grid, 5, fft::kMaxLength,
                      {{"alpha", ewald.alpha, 0, 1e3}});
}

inline std::vector<RangedValue> numbers_of(const Barostat& barostat) {
  return {{"pressure", barostat.pressure, -1e6, 1e6},
          {"interval", static_cast<double>(barostat.every), 0, kMaxSteps}};
}

/// The settings of the pair sums that not every system has.
struct PairSettings {
  const System* system;
};

inline std::vector<RangedValue> numbers_of(PairSettings settings) {
  const System& system = *settings.system;
  return {{"switch distance", system.switch_distance, 0, std::nextafter(system.cutoff, 0.0)},
          {"form", system.box.exists() ? 1.0 : 0.0, 0, 1},
          {"form", system.has_dispersion_correction ? 1.0 : 0.0, 0, 1},
          {"form", system.has_periodic_exceptions ? 1.0 : 0.0, 0, 1}};
}

/// A custom force's numbers are all that it has, and its text and names count as their characters.
inline std::vector<RangedValue> numbers_of(const CustomForce& force) {
  constexpr double kAny = std::numeric_limits<double>::max();
  std::vector<RangedValue> numbers{
      {"cut-off", force.cutoff, 0, kMaxLength},
      {"switch distance", force.switch_distance, 0, std::nextafter(force.cutoff, 0.0)}};
  const auto add = [&](std::string_view name, const auto& values) {
    numbers.push_back({name, static_cast<double>(values.size()), 0, kAny});
    numbers = all_in_range(name, values, -kAny, kAny, std::move(numbers));
  };
  add("form", std::array{force.is_periodic, force.has_long_range_correction});
  add("kind", std::array{static_cast<int>(force.kind)});
  add("expression", force.energy);
  add("parameter", force.parameters);
  for (const std::string& name : force.parameter_names) {
    add("name", name);
  }
  for (const auto& [name, table] : force.tables) {
    add("name", name);
    add("table", table.values);
    add("table", table.extents);
    add("table", std::array{table.min, table.max, table.is_periodic ? 1.0 : 0.0});
  }
  for (const InteractionGroup& group : force.groups) {
    add("group", group[0]);
    add("group", group[1]);
  }
  for (const std::array<double, 3>& vector : force.box.vectors) {
    add("box", vector);
  }
  return numbers;
}

inline std::vector<RangedValue> numbers_of(const std::map<std::string, double>& parameters) {
  std::vector<RangedValue> numbers;
  numbers.reserve(parameters.size());
  for (const auto& [name, value] : parameters) {
    numbers.push_back({name, value, -HUGE_VAL, HUGE_VAL});
  }
  return numbers;
}

/// Calls `visit(name of the part, name of one term, terms)` for each part of a system. A part that
/// is no list has an empty name for its term.
template <class Visit>
void each_part(const System& system, const Visit& visit) {
  visit("atoms", "atom", system.atoms);
  visit("bonds", "bond", system.bonds);
  visit("angles", "angle", system.angles);
  visit("torsions", "torsion", system.torsions);
  visit("exceptions", "exception", system.exceptions);
  visit("restraints", "restraint", system.restraints);
  visit("constraints", "constraint", system.constraints);
  visit("Born radii", "generalised Born atom", system.solvent.atoms);
  visit("solvent", "", std::span(&system.solvent, 1));
  visit("cut-off", "", std::span(&system, 1));
  visit("motion removal", "", std::span(&system.remove_motion_every, 1));
}

/// Does the same for the parts that a system may lack, whose lists are then empty. Such a part has
/// no digest, so a new one changes no other system's random numbers.
template <class Visit>
void each_optional_part(const System& system, const Visit& visit) {
  const auto when = [](bool is_there, const auto& part) {
    return std::span(&part, is_there ? 1 : 0);
  };
  const PairSettings settings{&system};
  visit("impropers", "improper", system.impropers);
  visit("CMAP grids", "CMAP grid", system.cmaps);
  visit("CMAP torsions", "CMAP torsion", system.cmap_torsions);
  visit("Lennard-Jones pairs", "Lennard-Jones pair", system.lennard_jones_pairs);
  visit("Lennard-Jones table", "",
        when(system.lennard_jones_table.size != 0, system.lennard_jones_table));
  visit("virtual sites", "virtual site", system.virtual_sites);
  visit("custom forces", "custom force", system.custom_forces);
  visit("global parameters", "", when(!system.custom_forces.empty(), system.parameters));
  visit("necks", "", when(!system.solvent.neck.atoms.empty(), system.solvent.neck));
  visit("pair settings", "", when(system.box.exists() || system.switch_distance != 0, settings));
  visit("mesh", "", when(system.ewald.alpha != 0, system.ewald));
  visit("periodic restraints", "restraint", system.periodic_restraints);
  visit("barostat", "", when(system.barostat.every > 0, system.barostat));
}

template <class T>
std::span<const int> atoms_in([[maybe_unused]] const T& term) {
  if constexpr (requires { std::span<const int>(term.atoms); }) {
    return term.atoms;
  } else if constexpr (requires { term.parents; }) {
    return term.parents;
  } else {
    return {};
  }
}

}  // namespace lockstep::md
