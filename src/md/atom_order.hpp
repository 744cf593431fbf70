/// Makes sure that coordinates belong to the atoms that they are given to.
#pragma once

#include <vector>

#include "md/bond_graph.hpp"
#include "md/readers.hpp"

namespace lockstep::md {

/// For each of the system's atoms, its place in the coordinates' file.
using AtomOrder = std::vector<int>;

/// The orders that the names suggest, the likeliest first. None if the residues don't match.
std::vector<AtomOrder> orders_by_name(const std::vector<AtomLabel>& system, const BondGraph& bonds,
                                      const CoordinateFile& coordinates);

/// Puts the positions into the system's order, where both files name their atoms. Then it refuses
/// them if their elements or their bond lengths show another order, or other units. A structure
/// that is only strained gets a warning. There must be a position for each atom.
void put_in_order(const Text& file, const SystemFile& system, CoordinateFile& coordinates,
                  const io::Log& log);

}  // namespace lockstep::md
