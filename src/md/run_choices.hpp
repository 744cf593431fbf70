/// What a run chooses for the settings that are left out, and for its noise.
#pragma once

#include "lockstep/io/observer.hpp"
#include "lockstep/md/run.hpp"

namespace lockstep::md {

/// For a fresh run: takes the physics from the start, and suits the intervals to the run's length.
void choose_defaults(RunSettings& settings, const Molecule& start, const io::Log& log);

/// Gives the start the velocities and the removal of motion that the settings ask for.
void apply_settings(const RunSettings& settings, Molecule& start);

/// For a fresh run, once the settings are applied: drops velocities that are all zero if a
/// thermostat would only have to heat them, and refuses the options that then have no effect.
void choose_velocities(RunSettings& settings, Molecule& start, const io::Log& log);

/// The start's own key, if this run is the next leg of the one that made it. Otherwise a new one.
std::uint64_t choose_key(RunSettings& settings, const Molecule& start, const io::Log& log);

/// What the run's files hand on. `Provenance::keyed_state` is left to each state.
Provenance provenance_of(RunSettings& settings, const Molecule& start, std::uint64_t key);

}  // namespace lockstep::md
