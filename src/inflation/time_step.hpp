/// The step of a first passage: a default for it, and a check of what it costs in accuracy.
#pragma once

#include <cstdint>
#include <optional>

#include "lockstep/inflation/kernels/process.hpp"

namespace lockstep::inflation {

/// A round step that is short against the passage, against the time over which the coefficients
/// change, and against the time to diffuse from one barrier to the other. None if the model has no
/// time scale, or isn't finite between its barriers.
std::optional<double> usual_step(const detail::Process& process);

/// A longer step might meet both barriers.
double longest_step(const detail::Process& process);

/// Rounds down to one digit.
double round_step(double step);

/// The time of the passage without noise. NaN if it takes more than `most_steps`.
double noiseless_passage(const detail::Process& process, double dt, std::uint64_t most_steps);

/// What rounding, step after step, may do to the time of a passage.
double rounding_error(double time, double dt);

/// How much the time of the noiseless passage changes if the step is quartered. 0 if that passage
/// is later than `latest`, and so says nothing about the noisy ones.
double step_bias(const detail::Process& process, double dt, double latest);

}  // namespace lockstep::inflation
