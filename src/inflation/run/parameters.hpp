/// Operations on the commands' lists of parameters.
#pragma once

#include "lockstep/inflation/passage.hpp"
#include "lockstep/io/parameters.hpp"

namespace lockstep::inflation {

/// The parameters that describe the built-in model of a passage, with `model` first.
io::Parameters model_parameters(PassageProblem& problem);

/// Whether a parameter's value is anything but empty, "auto" or "none".
bool has_value(const io::Parameter& parameter);

/// Undoes what an earlier run chose or inherited, for settings that come from its result.
/// `defaults` lists the same parameters, bound to new settings.
void reset_unless_given(const io::Parameters& parameters, const io::Parameters& defaults);

/// The names of the parameters that a resumed run takes from its run file.
io::Names left_out_or_auto(const io::Parameters& parameters);

}  // namespace lockstep::inflation
