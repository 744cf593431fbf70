/// What the inflation commands share.
#pragma once

#include "lockstep/inflation/sampling.hpp"
#include "outputs.hpp"

namespace lockstep::app {

/// To the JSON alone. "reliable" becomes true and false.
void add_columns(Report& report, const std::vector<inflation::Column>& columns);

void add_warnings(Report& report, const std::vector<std::string>& warnings);

}  // namespace lockstep::app
