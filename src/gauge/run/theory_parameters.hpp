/// The parameters of a lattice and its action.
#pragma once

#include <optional>

#include "lockstep/gauge/run.hpp"

namespace lockstep::gauge {

io::Parameters theory_parameters(TheorySettings& theory);

/// Binds a c0, which may be an action's name. The text "auto" leaves it empty.
io::Binding bind_c0(std::optional<double>& c0);

}  // namespace lockstep::gauge
