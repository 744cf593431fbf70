/// A lattice's memory, roughly, for choosing how many ranks share it.
#pragma once

#include "lockstep/comm/context.hpp"
#include "lockstep/gauge/loops.hpp"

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

/// The multilevel method's two-link operators and its copy of the links, for each site.
inline double multilevel_site_bytes(Group group, const LoopSettings& settings) {
  constexpr std::uint64_t kUsualDistances = 8;
  constexpr std::uint64_t kUsualSlab = 4;
  const double entries = colours(group) * colours(group);
  const double operators = (comm::kAxes - 1) *
                           static_cast<double>(settings.r_max.value_or(kUsualDistances)) /
                           static_cast<double>(settings.slab.value_or(kUsualSlab));
  return settings.multilevel > 0
             ? 2 * sizeof(double) * entries * (operators * entries + comm::kAxes)
             : 0;
}

}  // namespace lockstep::gauge
