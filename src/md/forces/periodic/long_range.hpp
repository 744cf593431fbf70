/// The smooth parts of the pair potentials: Coulomb's polynomials, and the mean energy of the pairs
/// beyond the cut-off.
#pragma once

#include <functional>

#include "lockstep/md/system.hpp"
#include "md/forces/periodic/pair_sum.hpp"
#include "md/forces/periodic/periodic_terms.hpp"

namespace lockstep::md {

template <class Real>
CoulombPolynomials<Real> coulomb_polynomials(const System& system);

/// Returns the integral of r^2 times the part of a pair's energy that the switch and the cut-off
/// leave out. The energy must fall faster than 1/r^3.
double tail_integral(const std::function<double(double)>& energy, double switch_distance,
                     double cutoff);

/// Turns the sum of `tail_integral` over all pairs i <= j of the atoms into the correction's
/// `VolumeEnergy::per_volume`. As in OpenMM, their mean stands for each of N^2 / 2 pairs.
double correction_per_volume(double sum_over_pairs, const System& system);

/// Returns Ewald's self energy and background, and the dispersion correction of the atoms' own
/// Lennard-Jones parameters.
VolumeEnergy nonbonded_volume_energy(const System& system);

/// Returns the dispersion correction of the Lennard-Jones table.
VolumeEnergy table_volume_energy(const System& system);

}  // namespace lockstep::md
