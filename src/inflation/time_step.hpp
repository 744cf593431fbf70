/// The step of a first passage: a default for it, and a check of what it costs in accuracy.
#pragma once

#include "lockstep/inflation/kernels/process.hpp"

namespace lockstep::inflation {

/// Short against the passage, against the time over which the coefficients change, and against the
/// time to diffuse from one barrier to the other. It is a round number.
double usual_step(const detail::Process& process);

/// How much the time of the noiseless passage changes if the step is quartered. 0 if there is no
/// such passage within the survey's limit.
double step_bias(const detail::Process& process, double dt);

}  // namespace lockstep::inflation
