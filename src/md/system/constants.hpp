/// The physical constants of the force field, with the values that OpenMM uses.
#pragma once

#include "lockstep/md/system.hpp"

namespace lockstep::md {

/// Coulomb's constant, in kJ/mol nm per squared proton charge.
inline constexpr double kCoulomb = 138.935457644382;
/// Coulomb's constant as OpenMM's CustomGBForce expressions round it.
inline constexpr double kCustomCoulomb = 138.935485;
/// The dielectric offset, in nm, which a generalised Born model takes off each atomic radius.
constexpr double radius_offset(SolventModel model) {
  return model == SolventModel::gbn2 ? 0.0195141 : 0.009;
}

/// The factor on the necks' integrals in GBn or GBn2.
constexpr double neck_scale(SolventModel model) {
  return model == SolventModel::gbn2 ? 0.826836 : 0.361825;
}

/// The largest product of Ewald's alpha and the cut-off, which a tolerance of 1e-10 stays under.
inline constexpr double kMaxEwaldSharpness = 4.8;
/// The radius of a water molecule, in nm, for the solvent-accessible surface.
inline constexpr double kProbeRadius = 0.14;

}  // namespace lockstep::md
