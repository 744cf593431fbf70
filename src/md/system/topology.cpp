/// Counts a system's terms and degrees of freedom, and finds its hydrogens.
#include "md/system/topology.hpp"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <vector>

namespace lockstep::md {

std::uint64_t max_terms_per_atom(const System& system) {
  return max_uses_of_an_atom(system, system.bonds, system.angles, system.torsions,
                             system.exceptions, system.restraints);
}

std::uint64_t max_sites_per_atom(const System& system) {
  std::vector<std::uint64_t> counts(system.atoms.size());
  for (const VirtualSite& site : system.virtual_sites) {
    for (const int parent : site.parents) {
      ++counts[parent];
    }
  }
  return std::ranges::max(counts);
}

double total_mass(const System& system) {
  return std::accumulate(system.atoms.begin(), system.atoms.end(), 0.0,
                         [](double sum, const Atom& atom) { return sum + atom.mass; });
}

double density(const System& system, const Box& box) {
  constexpr double kAmuPerCubicNm = 1.66053906892e-3;  // The unit is g/ml.
  return kAmuPerCubicNm * total_mass(system) / box.volume();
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
