/// Finds a prmtop's molecules by union-find over the bonds, and recognises water by its
/// composition.
#include "md/formats/amber/prmtop_molecules.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <numbers>
#include <numeric>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace lockstep::md {
namespace {

/// A set of atoms that bonds tie together.
struct Fragment {
  int atoms = 0;
  int hydrogens = 0;
  int bonds = 0;
  double mass = 0;

  /// Recognises both light and heavy water. Repartitioning keeps a molecule's total mass.
  [[nodiscard]] bool is_water() const {
    return atoms == 3 && hydrogens == 2 && mass > 17.5 && mass < 20.5;
  }
};

/// Returns a list in which each fragment stands at the index of one of its atoms, and the other
/// entries are empty. `parent` receives that index for every atom.
std::vector<Fragment> fragments_of(const System& system, std::vector<int>& parent) {
  parent.resize(system.atoms.size());
  std::iota(parent.begin(), parent.end(), 0);
  const auto root_of = [&](int atom) {
    while (parent[atom] != atom) {
      parent[atom] = parent[parent[atom]];
      atom = parent[atom];
    }
    return atom;
  };
  for (const Bond& bond : system.bonds) {
    const int root = root_of(bond.atoms[0]);
    parent[root_of(bond.atoms[1])] = root;
  }
  const std::vector<bool> is_hydrogen = hydrogens(system);
  std::vector<Fragment> fragments(parent.size());
  for (int atom = 0; atom < std::ssize(parent); ++atom) {
    parent[atom] = root_of(atom);
    Fragment& fragment = fragments[parent[atom]];
    ++fragment.atoms;
    fragment.hydrogens += is_hydrogen[atom] ? 1 : 0;
    fragment.mass += system.atoms[atom].mass;
  }
  for (const Bond& bond : system.bonds) {
    ++fragments[parent[bond.atoms[0]]].bonds;
  }
  return fragments;
}

/// Returns the box's volume in cubic Angstrom, or 0 if the file states no box.
double box_volume(const PrmtopSections& sections) {
  if (!sections.has("BOX_DIMENSIONS") || sections.all("BOX_DIMENSIONS").size() != 4) {
    return 0;
  }
  const std::span<const double> box = sections.all("BOX_DIMENSIONS");
  // Amber stores one angle, which in a truncated octahedron is that of all three.
  const double cosine = std::cos(box[0] * std::numbers::pi / 180);
  const double shape = 1 - 3 * cosine * cosine + 2 * cosine * cosine * cosine;
  return box[1] * box[2] * box[3] * std::sqrt(std::max(shape, 0.0));
}

/// Tells whether the matter around the largest molecule is as dense as a liquid. The boxes that
/// tleap fills start at over 0.6 g/ml.
bool fills_its_box(const std::vector<Fragment>& fragments, double volume) {
  // The threshold is 0.4 g/ml, expressed in amu per cubic Angstrom.
  constexpr double kLiquidDensity = 0.4 / 1.66054;
  const double total =
      std::accumulate(fragments.begin(), fragments.end(), 0.0,
                      [](double sum, const Fragment& fragment) { return sum + fragment.mass; });
  return total - std::ranges::max(fragments, {}, &Fragment::mass).mass > kLiquidDensity * volume;
}

}  // namespace

std::vector<AtomLabel> labels_of(const PrmtopSections& sections, std::size_t atoms) {
  if (sections.atom_names().size() != atoms || !sections.has("RESIDUE_POINTER")) {
    return {};
  }
  const std::span<const double> starts = sections.all("RESIDUE_POINTER");
  std::vector<AtomLabel> labels;
  std::size_t residue = 0;
  for (const std::string& name : sections.atom_names()) {
    if (residue < starts.size() && starts[residue] <= static_cast<double>(labels.size() + 1)) {
      ++residue;
    }
    labels.push_back({.name = name, .residue = std::to_string(residue)});
  }
  return labels;
}

std::vector<bool> rigid_water_of(const System& system) {
  std::vector<int> roots;
  const std::vector<Fragment> fragments = fragments_of(system, roots);
  std::vector<bool> found(roots.size());
  for (std::size_t atom = 0; atom < roots.size(); ++atom) {
    found[atom] = fragments[roots[atom]].is_water() && fragments[roots[atom]].bonds == 3;
  }
  return found;
}

void check_surroundings(const PrmtopSections& sections, const System& system, bool has_box,
                        std::optional<SolventModel> chosen, const io::Log& log) {
  std::vector<int> roots;
  const std::vector<Fragment> fragments = fragments_of(system, roots);
  const auto waters = std::ranges::count_if(fragments, &Fragment::is_water);
  if (has_box && (fills_its_box(fragments, box_volume(sections)) ||
                  (waters > 0 && chosen == SolventModel::none))) {
    sections.refuse("POINTERS",
                    "asks for a periodic box (IFBOX) of explicit solvent, which is not supported; "
                    "strip the solvent, and give --solvent obc2");
  }
  if (!chosen && waters > 0) {
    sections.file().refuse(fmt::format(
        "holds {} molecules of explicit water; give --solvent obc2 for implicit water around "
        "them{}",
        waters, has_box ? "" : ", or --solvent none for a vacuum"));
  }
  if (!chosen && has_box) {
    sections.refuse("POINTERS",
                    "asks for a periodic box (IFBOX), which is not supported; if that is left over "
                    "from stripped solvent, give --solvent obc2, or --solvent none for a vacuum");
  }
  if (has_box) {
    log.note(sections.file().path + ": its box holds no bulk solvent, and is not used");
  }
}

}  // namespace lockstep::md
