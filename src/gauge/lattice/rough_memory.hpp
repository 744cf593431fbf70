/// A lattice's memory, roughly, for choosing how many ranks share it.
#pragma once

#include "lockstep/comm/context.hpp"
#include "lockstep/gauge/theory.hpp"

namespace lockstep::gauge {

/// The memory of so many fields of full matrices on the device, and of the host's copies of the
/// links while a file is read or written.
inline comm::MemoryNeed rough_memory(Group group, const comm::Coords& size, double fields) {
  constexpr double kHostCopies = 3;
  double field = comm::kAxes * 2.0 * sizeof(double) * colours(group) * colours(group);
  for (const int extent : size) {
    field *= extent;
  }
  return {.device = fields * field, .host = kHostCopies * field};
}

}  // namespace lockstep::gauge
