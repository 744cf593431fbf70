/// A list of copies between a field and a message buffer, in device memory.
#pragma once

#include <vector>

#include "comm/halo/pack.hpp"

namespace lockstep::comm {

class CopyList {
 public:
  CopyList(exec::Device& device, const std::vector<IndexPair>& pairs)
      : device_(&device), pairs_(device, pairs) {}

  [[nodiscard]] std::span<const IndexPair> pairs() const { return pairs_.span(); }

  /// Queues the copies, from the array `from` to the array `to`.
  void copy(const void* from, void* to, SiteFormat format, exec::Stream stream) const;

 private:
  exec::Device* device_;
  exec::Buffer<IndexPair> pairs_;
};

/// Orders the copies from a receive buffer to a field, by their offset in the field. A row's two x
/// halos arrive in different messages, and this order lets neighbouring threads write both as whole
/// memory sectors. Complete groups of sites come first, so that warps stay aligned with them.
std::vector<IndexPair> in_unpacking_order(std::vector<IndexPair> pairs);

}  // namespace lockstep::comm
