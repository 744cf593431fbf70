/// A serial reference that computes the energy straight from its formulas, and a test molecule that
/// has every kind of term.
#pragma once

#include "lockstep/md/dynamics.hpp"
#include "lockstep/md/files.hpp"

namespace lockstep::test {

namespace plain {

md::Energy energy(const md::System& system, const std::vector<double>& positions);

/// Returns the force along one coordinate, by finite differences of the reference energy.
double force(const md::System& system, std::vector<double> positions, std::size_t coordinate);

double distance(const std::vector<double>& positions, int a, int b);

}  // namespace plain

/// A helix of heavy atoms, 0.38 nm apart, in OBC2. They hold 0 to 4 hydrogens in turn, and every
/// sixth is a rigid triangle with its two.
md::Molecule helix(int atoms, std::uint64_t seed = 1);

/// The forces that a step feels, which come from kernels that skip the energies.
std::vector<double> felt_forces(md::System system, md::State state, md::Precision precision);

/// Returns each atom's force error relative to its expected force, in rising order.
std::vector<double> force_errors(const std::vector<double>& found,
                                 const std::vector<double>& expected);

}  // namespace lockstep::test
