/// What the inflation commands share.
#pragma once

#include <vector>

#include "lockstep/inflation/sampling.hpp"
#include "tools/old_command.hpp"

namespace lockstep::app {

/// To the JSON alone.
void add_columns(Report& report, const std::vector<inflation::Column>& columns);

}  // namespace lockstep::app
