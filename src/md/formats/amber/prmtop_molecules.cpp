/// Recognises a prmtop's water by its composition, and decides what surrounds the solute.
#include "md/formats/amber/prmtop_molecules.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <numbers>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "lockstep/error.hpp"
#include "md/formats/amber/units.hpp"
#include "md/system/molecules.hpp"
#include "md/system/topology.hpp"

namespace lockstep::md {
namespace {

/// Amber stores one angle, which in a truncated octahedron is that of all three.
Box stated_box(const PrmtopSections& sections) {
  if (!sections.has("BOX_DIMENSIONS") || sections.all("BOX_DIMENSIONS").size() != 4) {
    return {};
  }
  const std::span<const double> box = sections.all("BOX_DIMENSIONS");
  try {
    return box_of(
        {{kAngstrom * box[1], kAngstrom * box[2], kAngstrom * box[3]}, {box[0], box[0], box[0]}});
  } catch (const InputError&) {
    return {};
  }
}

/// Tells whether the matter around the largest molecule is as dense as a liquid. The boxes that
/// tleap fills start at over 0.6 g/ml.
bool fills_its_box(const System& system, const Molecules& molecules, const Box& box) {
  constexpr double kLiquidDensity = 0.4;
  std::vector<double> masses(molecules.sizes.size());
  for (std::size_t atom = 0; atom < system.atoms.size(); ++atom) {
    masses[molecules.of_atom[atom]] += system.atoms[atom].mass;
  }
  return density(system, box) * (1 - std::ranges::max(masses) / total_mass(system)) >
         kLiquidDensity;
}

/// What the bonds say of one molecule of water.
struct WaterGeometry {
  int oxygen = -1;
  std::vector<int> hydrogens;
  std::vector<int> points;
  double to_hydrogen = 0;
  double between_hydrogens = 0;
  double to_point = 0;
};

/// One extra point lies on the bisector, towards the hydrogens. Two are lone pairs, which lie
/// behind the oxygen, at the tetrahedral angle to each other.
void add_sites(const WaterGeometry& water, System& system) {
  constexpr double kHalfTetrahedral = 54.735 * std::numbers::pi / 180;
  const std::array parents{water.oxygen, water.hydrogens[0], water.hydrogens[1]};
  const double height =
      std::sqrt(std::pow(water.to_hydrogen, 2) - std::pow(water.between_hydrogens / 2, 2));
  const double weight = water.to_point / height / 2;
  if (water.points.size() == 1) {
    system.virtual_sites.push_back(
        out_of_plane_site(water.points[0], parents, {weight, weight, 0}));
    return;
  }
  const double behind = -std::cos(kHalfTetrahedral) * weight;
  const double above =
      std::sin(kHalfTetrahedral) * water.to_point / (height * water.between_hydrogens);
  system.virtual_sites.push_back(
      out_of_plane_site(water.points[0], parents, {behind, behind, above}));
  system.virtual_sites.push_back(
      out_of_plane_site(water.points[1], parents, {behind, behind, -above}));
}

}  // namespace

std::vector<AtomLabel> labels_of(const PrmtopSections& sections, std::size_t atoms) {
  if (sections.names("ATOM_NAME").size() != atoms || !sections.has("RESIDUE_POINTER")) {
    return {};
  }
  const auto name_in = [&](const char* flag, std::size_t place) {
    return place < sections.names(flag).size() ? sections.names(flag)[place] : "";
  };
  const std::span<const double> starts = sections.all("RESIDUE_POINTER");
  std::vector<AtomLabel> labels;
  std::size_t residue = 0;
  for (const std::string& name : sections.names("ATOM_NAME")) {
    if (residue < starts.size() && starts[residue] <= static_cast<double>(labels.size() + 1)) {
      ++residue;
    }
    labels.push_back({.name = name,
                      .residue = std::to_string(residue),
                      .residue_name = name_in("RESIDUE_LABEL", residue - 1),
                      .residue_id = std::to_string(residue),
                      .type = name_in("AMBER_ATOM_TYPE", labels.size())});
  }
  return labels;
}

std::vector<bool> rigid_water_of(const System& system) {
  const Molecules molecules(system);
  const std::vector<bool> is_hydrogen = hydrogens(system);
  std::vector<bool> is_rigid(molecules.sizes.size());
  for (const auto& [atoms, length, k] : system.bonds) {
    if (is_hydrogen[atoms[0]] && is_hydrogen[atoms[1]]) {
      is_rigid[molecules.of_atom[atoms[0]]] = true;
    }
  }
  std::vector<bool> found = water_of(system, molecules);
  for (std::size_t atom = 0; atom < found.size(); ++atom) {
    found[atom] = found[atom] && is_rigid[molecules.of_atom[atom]];
  }
  return found;
}

std::size_t brace_water(System& system) {
  const std::vector<bool> is_water = water_of(system, Molecules(system));
  const std::vector<bool> is_rigid = rigid_water_of(system);
  const std::vector<bool> is_hydrogen = hydrogens(system);
  std::vector<double> lengths(system.atoms.size());
  for (const auto& [atoms, length, k] : system.bonds) {
    lengths[atoms[0]] = lengths[atoms[1]] = length;
  }
  const auto is_free = [&](const Angle& term) {
    return is_water[term.atoms[1]] && !is_rigid[term.atoms[1]] && !is_hydrogen[term.atoms[1]];
  };
  std::vector<Bond> braces;
  for (const Angle& term : system.angles) {
    if (const auto [first, oxygen, second] = term.atoms; is_free(term)) {
      braces.push_back({{first, second}, 2 * lengths[oxygen] * std::sin(term.angle / 2), 0});
    }
  }
  std::erase_if(system.angles, is_free);
  system.bonds.insert(system.bonds.begin(), braces.begin(), braces.end());
  return braces.size();
}

void add_extra_points(const PrmtopSections& sections, System& system) {
  if (std::ranges::all_of(system.atoms, &Atom::mass)) {
    return;
  }
  const Molecules molecules(system);
  const std::vector<bool> is_water = rigid_water_of(system);
  const std::vector<bool> is_hydrogen = hydrogens(system);
  std::vector<WaterGeometry> waters(molecules.sizes.size());
  for (int atom = 0; atom < std::ssize(system.atoms); ++atom) {
    WaterGeometry& water = waters[molecules.of_atom[atom]];
    if (is_fixed(system, atom) || is_hydrogen[atom]) {
      (is_hydrogen[atom] ? water.hydrogens : water.points).push_back(atom);
    } else {
      water.oxygen = atom;
    }
  }
  for (const auto& [atoms, length, k] : system.bonds) {
    WaterGeometry& water = waters[molecules.of_atom[atoms[0]]];
    const bool has_point = is_fixed(system, atoms[0]) || is_fixed(system, atoms[1]);
    if (std::ranges::count(atoms, water.oxygen) > 0) {
      (has_point ? water.to_point : water.to_hydrogen) = length;
    } else if (!has_point) {
      water.between_hydrogens = length;
    }
  }
  for (const WaterGeometry& water : waters) {
    if (water.points.empty()) {
      continue;
    }
    if (!is_water[water.points[0]] || water.points.size() > 2 || water.to_point == 0) {
      sections.refuse("MASS",
                      fmt::format("is 0 for atom {} (counted from 0), but extra points are not "
                                  "supported outside four-site and five-site water that has bonds "
                                  "from its oxygen to them, and between its hydrogens",
                                  water.points[0]));
    }
    add_sites(water, system);
  }
}

Box periodic_box_of(const PrmtopSections& sections, const System& system, bool has_box,
                    std::optional<SolventModel> chosen, const io::Log& log) {
  const Molecules molecules(system);
  const std::vector<bool> is_water = water_of(system, molecules);
  std::size_t waters = 0;
  for (std::size_t atom = 0; atom < is_water.size(); ++atom) {
    waters += is_water[atom] && !is_fixed(system, static_cast<int>(atom)) ? 1 : 0;
  }
  waters /= 3;
  const Box box = has_box ? stated_box(sections) : Box();
  const bool is_full = has_box && fills_its_box(system, molecules, box);
  const bool is_implicit = chosen.value_or(SolventModel::none) != SolventModel::none;
  if (is_full && is_implicit) {
    sections.refuse("POINTERS",
                    "asks for a periodic box (IFBOX) of explicit solvent, in which an implicit one "
                    "is not supported; leave out --solvent, or strip the solvent");
  }
  if (has_box && !is_implicit && (is_full || waters > 0)) {
    if (!box.exists()) {
      sections.refuse("POINTERS",
                      "asks for a periodic box (IFBOX), but BOX_DIMENSIONS states none");
    }
    return box;
  }
  if (!chosen && waters > 0) {
    sections.file().refuse(fmt::format(
        "holds {} molecules of explicit water; give --solvent obc2 for implicit water around "
        "them, or --solvent none for a vacuum",
        waters));
  }
  if (!chosen && has_box) {
    sections.refuse("POINTERS",
                    "asks for a periodic box (IFBOX) that holds no solvent; if that is left over "
                    "from stripped solvent, give --solvent obc2, or --solvent none for a vacuum");
  }
  if (has_box) {
    log.note(sections.file().path + ": its box holds no bulk solvent, and is not used");
  }
  return {};
}

}  // namespace lockstep::md
