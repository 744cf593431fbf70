/// The options by which a model is typed, which the commands share.
#pragma once

#include <string>

#include "lockstep/inflation/ensemble.hpp"
#include "lockstep/io/parameters.hpp"

namespace lockstep::inflation {

inline constexpr const char* kPhiEndHelp =
    "The absorbing barrier, where inflation ends, or its radius for several fields; auto is where "
    "epsilon reaches 1, on either side of the start";

/// Binds one number for each field, with commas between them. The text "auto" is the empty list.
io::Binding field_values(io::Setting<FieldValues>& setting, io::Range<double> range);

io::Parameter potential_parameter(std::string& potential);
io::Parameters parameters_of(Formulas& formulas);
/// The first of these parameters is `model`.
io::Parameters parameters_of(TypedHistories& typed);

}  // namespace lockstep::inflation
