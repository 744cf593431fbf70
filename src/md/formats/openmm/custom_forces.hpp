/// Reads those of OpenMM's custom forces whose expressions match a built-in force. Any other
/// expression is refused and quoted. The system must already hold the values of the forces' global
/// parameters.
#pragma once

#include "lockstep/md/system.hpp"
#include "md/formats/openmm/xml.hpp"

namespace lockstep::md {

/// Reads a CustomGBForce with OpenMM's expressions for HCT, OBC1 or OBC2. The caller reads the
/// cut-off.
void read_custom_born(const XmlElement& force, System& system);

/// Tells whether the force's expression measures a distance to the nearest periodic image.
bool is_periodic_restraint(const XmlElement& force);

/// Reads a CustomExternalForce that holds harmonic position restraints. A periodic distance is read
/// as the plain distance.
void read_custom_external(const XmlElement& force, System& system);

}  // namespace lockstep::md
