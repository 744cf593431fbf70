/// Checks of an alignment that a caller has built. Each throws an `InputError`.
#pragma once

#include "lockstep/potts/alignment.hpp"

namespace lockstep::potts {

/// Requires whole sequences within the limits, states within the alphabet, and a focus that exists.
void require_valid(const Alignment& alignment);

/// Requires that the focus's residues can be numbered, as tables of results need.
void require_residue_numbers(const Alignment& alignment);

}  // namespace lockstep::potts
