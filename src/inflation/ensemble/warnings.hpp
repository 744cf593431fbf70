/// The warnings about an ensemble's result.
#pragma once

#include <string>
#include <vector>

#include "lockstep/inflation/ensemble.hpp"
#include "lockstep/inflation/kernels/process.hpp"

namespace lockstep::inflation {

/// Says which figures are missing and why, and which figures depend on the cut-off.
std::vector<std::string> warnings_about(const EnsembleResult& result,
                                        const detail::Process& process);

}  // namespace lockstep::inflation
