/// Counts a system's terms and degrees of freedom, and finds its hydrogens.
#include "md/system/topology.hpp"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace lockstep::md {

std::uint64_t max_terms_per_atom(const System& system) {
  std::vector<std::uint64_t> counts(system.atoms.size());
  const auto count = [&](const auto& terms) {
    for (const auto& term : terms) {
      for (const int atom : term.atoms) {
        ++counts[atom];
      }
    }
  };
  count(system.bonds);
  count(system.angles);
  count(system.torsions);
  count(system.exceptions);
  count(system.restraints);
  return std::ranges::max(counts);
}

int degrees_of_freedom(const System& system) {
  const auto moving =
      std::ranges::count_if(system.atoms, [](const Atom& atom) { return atom.mass > 0; });
  const auto tied = std::ranges::count_if(system.constraints, [&](const Constraint& constraint) {
    return !is_fixed(system, constraint.atoms[0]);
  });
  return static_cast<int>(
      std::max<std::int64_t>(3 * moving - tied - (system.remove_motion_every > 0 ? 3 : 0), 0));
}

std::vector<bool> hydrogens(const System& system) {
  constexpr double kMaxHydrogenMass = 4.5;
  std::vector<bool> found(system.atoms.size());
  for (std::size_t atom = 0; atom < found.size(); ++atom) {
    found[atom] = system.atoms[atom].mass > 0 && system.atoms[atom].mass <= kMaxHydrogenMass;
  }
  for (const Angle& angle : system.angles) {
    found[angle.atoms[1]] = false;
  }
  return found;
}

}  // namespace lockstep::md
