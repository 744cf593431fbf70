/// The physical constants of the force field, with the values that OpenMM uses.
#pragma once

namespace lockstep::md {

/// Coulomb's constant, in kJ/mol nm per squared proton charge.
inline constexpr double kCoulomb = 138.935457644382;
/// Coulomb's constant as OpenMM's CustomGBForce expressions round it.
inline constexpr double kCustomCoulomb = 138.935485;
/// The dielectric offset, in nm, which generalised Born models take off each atomic radius.
inline constexpr double kRadiusOffset = 0.009;
/// The radius of a water molecule, in nm, for the solvent-accessible surface.
inline constexpr double kProbeRadius = 0.14;

}  // namespace lockstep::md
