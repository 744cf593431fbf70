/// Each application's typical step, on generated input of any size: its time and its traffic.
#pragma once

#include "comm/traffic.hpp"
#include "lockstep/comm/layout.hpp"
#include "lockstep/reduce/digest.hpp"
#include "report.hpp"

namespace lockstep::app {

struct StepSizes {
  comm::Coords lattice{};
  int scale = 0;
  int columns = 0;
  int atoms = 0;
  std::uint64_t histories = 0;
};

/// Adds the steps of `application`, or of all if it is empty, and returns their digest.
reduce::Digest bench_steps(const comm::Context& context, const std::string& application,
                           const StepSizes& sizes, Report& report);

}  // namespace lockstep::app
