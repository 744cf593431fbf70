/// Range checks and digests of systems and states.
#pragma once

#include <map>
#include <span>
#include <string>
#include <string_view>

#include "lockstep/md/system.hpp"
#include "lockstep/reduce/digest.hpp"

namespace lockstep::md {

/// Throws an `InputError` unless there are three values for each atom, all under 1e6 in magnitude.
void check_vectors(const System& system, std::span<const double> values, std::string_view what);

/// Applies `check_vectors` to a state's vectors, and checks the state's step.
void check_state(const System& system, const State& state);

/// Returns a digest of each part of a system, by names such as "bonds". Together the parts cover
/// everything that decides the motion.
std::map<std::string, reduce::Digest> digests_of(const System& system);

/// Returns the digest of a state's positions and velocities.
reduce::Digest digest_of(const State& state);

}  // namespace lockstep::md
