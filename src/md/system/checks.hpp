/// Range checks and digests of systems and states.
#pragma once

#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "lockstep/md/system.hpp"
#include "lockstep/reduce/digest.hpp"

namespace lockstep::md {

/// Throws an `InputError` unless there are three values for each atom, all under 1e6 in magnitude.
void check_vectors(const System& system, std::span<const double> values, std::string_view what);

/// Applies `check_vectors` to a state's vectors, and checks the state's box and step.
void check_state(const System& system, const State& state);

bool is_symmetric(const LennardJonesTable& table);

/// Returns the longest cut-off of a periodic system's forces.
double longest_cutoff(const System& system);

/// Says why a box doesn't suit a cut-off, or returns an empty text.
std::string flaw_of(const Box& box, double cutoff);

/// Throws an `InputError` if the box has such a flaw.
void check_box(const System& system, const Box& box);

/// Returns a box's vectors one after another.
inline std::vector<double> components_of(const Box& box) {
  const auto& [a, b, c] = box.vectors;
  return {a[0], a[1], a[2], b[0], b[1], b[2], c[0], c[1], c[2]};
}

/// Undoes `components_of`, for nine values.
inline Box box_with(std::span<const double> v) {
  return {{{{v[0], v[1], v[2]}, {v[3], v[4], v[5]}, {v[6], v[7], v[8]}}}};
}

/// Returns the names of all parts that a system can have.
std::vector<std::string> part_names();

/// Returns a digest of each part of a system, by names such as "bonds". Together the parts cover
/// everything that decides the motion.
std::map<std::string, reduce::Digest> digests_of(const System& system);

/// Returns the digest of a state's positions, velocities and box.
reduce::Digest digest_of(const State& state);

}  // namespace lockstep::md
