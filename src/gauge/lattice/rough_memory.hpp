/// A lattice's memory, roughly, for choosing how many ranks share it.
#pragma once

#include "lockstep/comm/context.hpp"
#include "lockstep/gauge/theory.hpp"

namespace lockstep::gauge {

/// The memory of so many fields of full matrices on the device, and of the host's copies of the
/// links while a file is read or written. `site_bytes` is what else the device holds at each site.
inline comm::MemoryNeed rough_memory(Group group, const comm::Coords& size, double fields,
                                     double site_bytes = 0) {
  constexpr double kHostCopies = 3;
  const double field = comm::kAxes * 2.0 * sizeof(double) * colours(group) * colours(group);
  double sites = 1;
  for (const int extent : size) {
    sites *= extent;
  }
  return {.device = sites * (fields * field + site_bytes), .host = sites * kHostCopies * field};
}

}  // namespace lockstep::gauge
