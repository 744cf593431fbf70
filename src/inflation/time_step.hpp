/// The step of a first passage: a default for it, and a check of what it costs in accuracy.
#pragma once

#include <optional>

#include "lockstep/inflation/kernels/process.hpp"

namespace lockstep::inflation {

/// The given step, or else a round one that is short against the passage, against the time over
/// which the coefficients change, and against the time to diffuse from one barrier to the other.
/// Throws an `InputError` if a step might meet both barriers.
double checked_step(const detail::Process& process, std::optional<double> given);

/// How much the time of the noiseless passage changes if the step is quartered. 0 if that passage
/// is later than `latest`, and so says nothing about the noisy ones.
double step_bias(const detail::Process& process, double dt, double latest);

}  // namespace lockstep::inflation
