/// Forces whose energy is a typed expression, as OpenMM's custom forces are.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "lockstep/expression/table.hpp"
#include "lockstep/md/box.hpp"

namespace lockstep::md {

/// What a custom force acts on, which decides the variables of its expression.
enum class CustomKind : std::uint8_t {
  external,  ///< A term has one atom, at `x`, `y` and `z`. It may call `periodicdistance`.
  bond,      ///< A term has two atoms, at the distance `r`.
  angle,     ///< A term has three atoms, with the angle `theta`.
  torsion,   ///< A term has four atoms, with the dihedral angle `theta`, from -pi to pi.
  /// Every pair of atoms has a term, at the distance `r`. The parameter `p` of the pair's first
  /// atom is `p1`, and that of its second is `p2`.
  nonbonded
};

/// Two sets of atoms. A nonbonded force that has such groups acts only between their sets.
using InteractionGroup = std::array<std::vector<int>, 2>;

/// An expression, and the terms that it applies to. It may also name `System::parameters`.
struct CustomForce {
  CustomKind kind = CustomKind::external;
  std::string energy;
  std::vector<std::string> parameter_names;
  /// The atoms of one term after another. For a nonbonded force, these are the excluded pairs.
  std::vector<int> atoms;
  /// The parameters of one term after another. For a nonbonded force, they are those of each atom.
  std::vector<double> parameters;
  std::map<std::string, expression::Table> tables;
  /// Whether distances are those to the nearest periodic image.
  bool is_periodic = false;
  /// The box of those images, if the system itself isn't periodic.
  Box box;
  /// Whether the energy counts as that of the system's own bonds, angles or torsions.
  bool is_builtin = false;

  /// A nonbonded force's cut-off, or 0 for none.
  double cutoff = 0;
  /// The distance from which a nonbonded energy is switched off, or 0 for a plain cut-off.
  double switch_distance = 0;
  /// Whether the mean energy of the pairs beyond the cut-off is added.
  bool has_long_range_correction = false;
  std::vector<InteractionGroup> groups;

  /// Returns the length of one entry of `atoms`.
  [[nodiscard]] int atoms_per_term() const {
    return kind == CustomKind::nonbonded ? 2 : static_cast<int>(kind) + 1;
  }
};

}  // namespace lockstep::md
