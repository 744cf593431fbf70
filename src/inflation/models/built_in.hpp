/// Makes the built-in models from the commands' settings.
#pragma once

#include "lockstep/inflation/ensemble.hpp"
#include "lockstep/inflation/kernels/process.hpp"
#include "lockstep/inflation/passage.hpp"

namespace lockstep::inflation {

/// These functions resolve the model's defaults in the settings, and throw an `InputError` if the
/// settings contradict each other. Every rank makes the call.
detail::Process built_in_process(const comm::Context& context, QuarticSettings& settings);
detail::Process built_in_process(const comm::Context& context, PassageProblem& problem);

}  // namespace lockstep::inflation
