/// Facts that follow from how a system's atoms are connected.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <vector>

#include "lockstep/md/system.hpp"

namespace lockstep::md {

/// Tells whether an atom is fixed in place, which a mass of zero stands for.
inline bool is_fixed(const System& system, int atom) { return system.atoms[atom].mass == 0; }

/// Returns the largest number of the listed terms that act on one atom.
template <class... Lists>
std::uint64_t max_uses_of_an_atom(const System& system, const Lists&... lists) {
  std::vector<std::uint64_t> counts(system.atoms.size());
  const auto count = [&](const auto& terms) {
    for (const auto& term : terms) {
      for (const int atom : term.atoms) {
        ++counts[atom];
      }
    }
  };
  (count(lists), ...);
  return std::ranges::max(counts);
}

/// Returns the most times that virtual sites name one atom as a parent.
std::uint64_t max_sites_per_atom(const System& system);

/// Returns OpenMM's `OutOfPlaneSite`, whose offset is along its two bonds and their cross product.
inline VirtualSite out_of_plane_site(int site, const std::array<int, 3>& parents,
                                     const std::array<double, 3>& offset) {
  return {site, {parents[0], parents[1], parents[2], parents[0]}, {1}, {-1, 1}, {-1, 0, 1}, offset};
}

double total_mass(const System& system);

/// Returns the largest number of bonded terms, exceptions and restraints that act on one atom.
std::uint64_t max_terms_per_atom(const System& system);

}  // namespace lockstep::md
