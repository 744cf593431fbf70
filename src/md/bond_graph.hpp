/// A system's covalent bonds, and how well positions fit them.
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

/// Soft springs don't count.
BondGraph bond_graph_of(const System& system);

inline double distance_between(std::span<const double> x, int a, int b) {
  const auto gap = [&](int c) { return x[3 * a + c] - x[3 * b + c]; };
  return std::hypot(gap(0), gap(1), gap(2));
}

/// The bonds for which `holds(distance, length)`.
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

/// Those that are over 30% off their lengths, and also beyond the `blur`: how far lengths scatter
/// throughout the structure, in nm.
std::vector<Constraint> torn_bonds(const BondGraph& graph, std::span<const double> x,
                                   double blur = 0);

struct Misplacement {
  Constraint torn;
  int atom;   ///< One of that bond's ends.
  int place;  ///< The atom that has its position.
};

/// Atoms in another order tear bonds, and so does strain. But in another order the points still
/// form a sound molecule. So this looks for a way to share out the positions around a torn bond,
/// such that all bonds there have their lengths.
std::optional<Misplacement> find_misplacement(const BondGraph& graph, std::span<const double> x);

}  // namespace lockstep::md
