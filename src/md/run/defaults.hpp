/// Resolves the settings that a run leaves out, and chooses the key of the run's random numbers.
#pragma once

#include <cstdint>

#include "lockstep/io/observer.hpp"
#include "lockstep/md/run.hpp"

namespace lockstep::md {

/// Gives a new run the physics that its starting state records, and fits the report intervals to
/// the run's length.
void choose_defaults(RunSettings& settings, const Molecule& start, const io::Log& log);

/// Applies the settings for velocities, the barostat and centre-of-mass motion to the starting
/// molecule, and lets the ramp begin at its step.
void apply_settings(RunSettings& settings, Molecule& start);

/// Drops a new run's starting velocities if they are all zero and a thermostat would only have to
/// heat the system. Then refuses the options that have no effect. `apply_settings` must come first.
void choose_velocities(RunSettings& settings, Molecule& start, const io::Log& log);

/// Returns the starting state's key if this run continues the run that made the state, and
/// otherwise derives a new key.
std::uint64_t choose_key(RunSettings& settings, const Molecule& start, const io::Log& log);

/// Returns the resolved settings as `Dynamics` takes them, with the run's key for a seed.
Integration keyed(Integration integration, std::uint64_t key);

/// Returns the provenance that the run's files record. Each saved state sets
/// `Provenance::keyed_state` itself.
Provenance provenance_of(RunSettings& settings, const Molecule& start, std::uint64_t key);

/// Throws an `InputError` unless the run draws velocities or noise, which replicas with one start
/// need in order to differ.
void require_noise(const RunSettings& settings, const Molecule& start);

}  // namespace lockstep::md
