/// Makes the commands' models from their settings.
#pragma once

#include "inflation/sampling/driver.hpp"
#include "lockstep/inflation/ensemble.hpp"
#include "lockstep/inflation/kernels/process.hpp"
#include "lockstep/inflation/passage.hpp"

namespace lockstep::inflation {

/// These functions resolve the model's defaults in the settings, and throw an `InputError` if the
/// settings contradict each other. Every rank makes the call.
detail::Process built_in_process(const RunStart& start, QuarticSettings& settings);
detail::Process built_in_process(const comm::Context& context, PassageProblem& problem);

/// The parts of those functions for a potential that is typed or tabulated, and for a typed drift.
detail::Process typed_histories(const RunStart& start, QuarticSettings& settings);
detail::Process typed_passage(const comm::Context& context, PassageProblem& problem);

}  // namespace lockstep::inflation
