/// Each application's typical step, on generated input of any size: its time and its traffic.
#pragma once

#include "comm/transport/traffic.hpp"
#include "lockstep/comm/layout.hpp"
#include "lockstep/io/report.hpp"
#include "lockstep/reduce/digest.hpp"

namespace lockstep::tools {

/// The problem sizes: the gauge lattice, the R-MAT scale, the alignment's columns, the atoms, and
/// the inflation histories.
struct StepSizes {
  comm::Coords lattice{};
  int scale = 0;
  int columns = 0;
  int atoms = 0;
  std::uint64_t histories = 0;
};

/// Adds rows for the steps of `application`, or of all applications if it is empty, and returns
/// their digest.
reduce::Digest bench_steps(const comm::Context& context, const std::string& application,
                           const StepSizes& sizes, io::Report& report);

}  // namespace lockstep::tools
