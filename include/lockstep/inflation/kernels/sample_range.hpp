/// The unit of work that the Monte Carlo driver hands to a kernel.
#pragma once

#include <cstdint>

namespace lockstep::inflation::detail {

/// The consecutive histories or runs that a launch samples. The first one starts a chunk.
struct SampleRange {
  std::uint64_t first;
  std::int64_t count;
};

}  // namespace lockstep::inflation::detail
