/// The abelian field on the fixed ends of the Schrodinger functional, and the coupling it defines.
#pragma once

#include <array>

#include "lockstep/gauge/theory.hpp"

namespace lockstep::gauge {

/// An angle for each colour, on the first end and on the last.
using EndAngles = std::array<std::array<double, kMaxColours>, 2>;

/// The angles phi and phi'. They are zero on an end that isn't fixed.
EndAngles end_angles(Group group, const Geometry& geometry);

/// Whether the fixed ends have the standard background of SU(2) or SU(3), which depends on eta.
bool depends_on_eta(Group group, const Geometry& geometry);

/// Whether both ends have that background, so that the lattice has an SF coupling.
bool has_sf_coupling(const Theory& theory);

/// The derivatives of those angles by eta.
EndAngles end_angle_slopes(Group group, double nu);

/// The SF coupling's normalisation k: g0^2 dS/d eta of the classical background, at cG = 1.
double sf_coupling_norm(const Theory& theory);

/// Throws an `InputError` unless the background suits the group and the boundary.
void require_valid_background(Group group, const Geometry& geometry);

/// The background as `--background` takes it.
std::string to_string(const Background& background);

}  // namespace lockstep::gauge
