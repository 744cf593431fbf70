/// Copies listed sites between a field and a message buffer.
#pragma once

#include <cstdint>

#include "lockstep/comm/field.hpp"

namespace lockstep::comm {

struct Packing {
  void* field;
  void* buffer;  ///< Holds the listed sites one after another.
  const Site* sites;
  std::int64_t count;
  SiteFormat format;
  bool into_field;
};

/// Queues the copy in the GPU's transfer stream.
void pack_cuda(exec::Device& device, const Packing& packing);

}  // namespace lockstep::comm
