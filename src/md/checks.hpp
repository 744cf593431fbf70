/// Checks and fingerprints of systems and states.
#pragma once

#include <span>
#include <string_view>

#include "lockstep/md/system.hpp"
#include "lockstep/reduce/digest.hpp"

namespace lockstep::md {

/// Throws an `InputError` unless there are three values for each atom, all under 1e6 in magnitude.
void check_vectors(const System& system, std::span<const double> values, std::string_view what);

/// The same for a state's vectors, and its step.
void check_state(const System& system, const State& state);

/// By the part's name, such as "bonds". Together they cover all that decides the motion.
std::map<std::string, reduce::Digest> digests_of(const System& system);

reduce::Digest digest_of(const State& state);

}  // namespace lockstep::md
