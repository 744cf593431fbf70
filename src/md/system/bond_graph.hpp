/// The graph of a system's covalent bonds, and tests of how well a set of positions fits the bonds.
#pragma once

#include <cmath>
#include <optional>
#include <span>
#include <vector>

#include "lockstep/md/system.hpp"

namespace lockstep::md {

struct Neighbour {
  int atom;
  double length;
};

/// Each atom's neighbours along covalent bonds and constraints, in rising order.
using BondGraph = std::vector<std::vector<Neighbour>>;

/// Tells a stiff, short bond from a soft spring.
bool is_covalent(const Bond& bond);

/// Builds the graph from the constraints and the covalent bonds.
BondGraph bond_graph_of(const System& system);

inline double distance_between(std::span<const double> x, int a, int b) {
  const auto gap = [&](int c) { return x[3 * a + c] - x[3 * b + c]; };
  return std::hypot(gap(0), gap(1), gap(2));
}

/// Returns the bonds for which `holds(distance, length)` is true.
template <class Predicate>
std::vector<Constraint> bonds_where(const BondGraph& graph, std::span<const double> x,
                                    const Predicate& holds) {
  std::vector<Constraint> found;
  for (int atom = 0; atom < std::ssize(graph); ++atom) {
    for (const auto& [other, length] : graph[atom]) {
      if (atom < other && holds(distance_between(x, atom, other), length)) {
        found.push_back({{atom, other}, length});
      }
    }
  }
  return found;
}

/// Returns the bonds that are more than 30% off their lengths, and that also stand out from
/// `scatter`, the standard deviation of bond lengths throughout the structure, in nm.
std::vector<Constraint> broken_bonds(const BondGraph& graph, std::span<const double> x,
                                     double scatter = 0);

/// Evidence that coordinates are in the wrong order: a broken bond that a permutation would mend.
struct Misplacement {
  Constraint broken;
  int atom;   ///< One end of the broken bond.
  int place;  ///< The atom whose position `atom` should have.
};

/// Tells a wrong atom order from strain, both of which break bonds. In a wrong order, the points
/// still form an intact molecule. The function therefore searches for a permutation of the
/// positions around a broken bond that gives all bonds there their lengths.
std::optional<Misplacement> find_misplacement(const BondGraph& graph, std::span<const double> x);

}  // namespace lockstep::md
