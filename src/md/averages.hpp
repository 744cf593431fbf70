/// A run's averages, without its way to equilibrium.
#pragma once

#include <cstdint>
#include <optional>

#include "lockstep/io/observer.hpp"
#include "lockstep/md/run.hpp"

namespace lockstep::md {

/// The steps in which the thermostat brings the energy to equilibrium, if the start has no
/// velocities of its own, and so is a minimum as a rule, or states another temperature. A small
/// molecule's noise would hide that it warms up or cools. 0 for any other start.
double warm_up_steps(const Integration& integration, const State& start);

/// The steps that `discard` asks for. If it is empty, those that the reports show to come before
/// equilibrium, and at least the warm-up. The history must have its
/// start.
std::uint64_t discarded_steps(const History& history, std::optional<std::uint64_t> discard,
                              double warm_up);

/// Fills in the means and the drift, from the history and `discarded`.
void summarise(RunResult& result, const io::Log& log);

}  // namespace lockstep::md
