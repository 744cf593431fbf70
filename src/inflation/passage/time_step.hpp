/// The time step of a first passage: its default, its limit, and estimates of its errors.
#pragma once

#include <cstdint>
#include <optional>

#include "lockstep/inflation/kernels/process.hpp"

namespace lockstep::inflation {

/// A round step that is short compared with the passage time, with the time over which the
/// coefficients change, and with the time to diffuse between the barriers. There is none if the
/// model has no time scale, or isn't finite between its barriers.
std::optional<double> default_step(const detail::Process& process);

/// The longest step allowed. A longer one might touch both barriers.
double max_step(const detail::Process& process);

/// Rounds a step down to one significant digit.
double round_step(double step);

/// The passage time without noise, or NaN if that takes more than `max_steps` steps.
double classical_passage_time(const detail::Process& process, double dt, std::uint64_t max_steps);

/// The rounding error that accumulates in a passage time, step after step.
double rounding_error(double time, double dt);

/// Estimates the step's bias, as the change in the classical passage time when the step is
/// quartered. Returns 0 if that passage is later than `latest`, and so says nothing about the noisy
/// ones.
double step_bias(const detail::Process& process, double dt, double latest);

}  // namespace lockstep::inflation
