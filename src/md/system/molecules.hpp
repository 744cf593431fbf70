/// A system's molecules, and their periodic images.
#pragma once

#include <span>
#include <vector>

#include "lockstep/md/system.hpp"
#include "md/system/bond_graph.hpp"

namespace lockstep::md {

/// The sets of atoms that covalent bonds, constraints, exceptions and virtual sites tie together.
struct Molecules {
  std::vector<int> of_atom;  ///< Molecules are numbered in the order of their first atoms.
  std::vector<int> sizes;

  explicit Molecules(const System& system);
};

/// Marks the atoms of water molecules, which are recognised by their masses.
std::vector<bool> water_of(const System& system, const Molecules& molecules);

/// Moves atoms by the box's vectors, so that no bond spans the box. Returns how many were moved,
/// which is none without a box.
int make_whole(const System& system, const BondGraph& graph, const Box& box,
               std::span<double> positions);

/// Moves each molecule by the box's vectors, so that its centre lies in the brick of the box's
/// heights.
void wrap_molecules(const Molecules& molecules, const Box& box, std::span<double> positions);

}  // namespace lockstep::md
