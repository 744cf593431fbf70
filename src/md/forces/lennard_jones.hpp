/// The Lennard-Jones energy of one pair, by the mixing rules or from a table, with its switch.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <vector>

#include "lockstep/md/system.hpp"
#include "md/kernels/vec3.hpp"

namespace lockstep::md {

/// A pair's energy, and r dE/dr.
template <class Real>
struct PairEnergy {
  Real value = 0;
  Real virial = 0;
};

/// The Lorentz-Berthelot form, for a pair's sigma and four times its epsilon.
template <class Real>
LOCKSTEP_HD PairEnergy<Real> lennard_jones(Real sigma, Real four_epsilon, Real inverse_r) {
  const Real ratio = sigma * inverse_r;
  const Real ratio2 = ratio * ratio;
  const Real ratio6 = ratio2 * ratio2 * ratio2;
  const Real attraction = four_epsilon * ratio6;
  return {attraction * (ratio6 - 1), attraction * std::fma(ratio6, Real{-12}, Real{6})};
}

/// An entry of a `LennardJonesTable`, scaled for the virial.
template <class Real>
struct alignas(2 * sizeof(Real)) TableEntry {
  Real minus_12_repulsion;
  Real six_attraction;

  [[nodiscard]] LOCKSTEP_HD PairEnergy<Real> at(Real inverse_r) const {
    const Real inverse_r2 = inverse_r * inverse_r;
    const Real inverse_r6 = inverse_r2 * inverse_r2 * inverse_r2;
    const Real repulsion = minus_12_repulsion * inverse_r6;
    return {std::fma(repulsion, Real{-1} / 12, six_attraction * (Real{-1} / 6)) * inverse_r6,
            (repulsion + six_attraction) * inverse_r6};
  }
};

/// Returns a system's table, or one entry of zeros if the system has none.
template <class Real>
std::vector<TableEntry<Real>> table_entries(const LennardJonesTable& table) {
  std::vector<TableEntry<Real>> entries(std::max<std::size_t>(table.repulsion.size(), 1));
  for (std::size_t i = 0; i < table.repulsion.size(); ++i) {
    entries[i] = {static_cast<Real>(-12 * table.repulsion[i]),
                  static_cast<Real>(6 * table.attraction[i])};
  }
  return entries;
}

/// OpenMM's switching function, 1 - 10 t^3 + 15 t^4 - 6 t^5, where t rises from 0 at the switch
/// distance to 1 at the cut-off.
template <class Real>
struct Switch {
  Real slope = 0;  ///< t = slope r + intercept. Without a switch, t is always 0.
  Real intercept = 0;

  static Switch between(double distance, double cutoff) {
    const double slope = distance > 0 ? 1 / (cutoff - distance) : 0;
    return {static_cast<Real>(slope), static_cast<Real>(-slope * distance)};
  }

  [[nodiscard]] LOCKSTEP_HD PairEnergy<Real> apply(const PairEnergy<Real>& pair, Real r) const {
    const Real t = std::max(std::fma(slope, r, intercept), Real{0});
    const Real factor =
        std::fma(t * t * t, std::fma(std::fma(t, Real{-6}, Real{15}), t, Real{-10}), Real{1});
    const Real hump = std::fma(-t, t, t);
    return {factor * pair.value,
            std::fma(factor, pair.virial, (-30 * slope) * r * (hump * hump) * pair.value)};
  }
};

}  // namespace lockstep::md
