/// Moves quark fields of one column between the host's order and the device's.
#pragma once

#include "gauge/quarks/quark_lattice.hpp"

namespace lockstep::gauge {

/// All ranks throw an `InputError` if the length doesn't match the box on any.
QuarkField uploaded(const QuarkLattice& lattice, const HostSpinors& psi);
HostSpinors downloaded(const QuarkLattice& lattice, const QuarkField& field);

/// The digest of a field's first column. Every rank makes the call.
reduce::Digest digest_of(const QuarkLattice& lattice, const QuarkField& field);

}  // namespace lockstep::gauge
