/// What the inflation commands share.
#pragma once

#include <vector>

#include "command.hpp"
#include "lockstep/inflation/sampling.hpp"

namespace lockstep::app {

/// To the JSON alone.
void add_columns(Report& report, const std::vector<inflation::Column>& columns);

}  // namespace lockstep::app
