/// The fields of a rank's neighbours, mapped into its own address space.
#pragma once

#include <map>
#include <memory>
#include <set>
#include <span>
#include <vector>

#include "lockstep/comm/context.hpp"

namespace lockstep::comm {

/// Every rank constructs and destroys the object together.
class PeerFields {
 public:
  /// Maps the fields of those `peers` that are GPU ranks of this host and this node. If any rank
  /// fails to, or lacks a fast link to such a peer, no rank maps any. The peers must name this rank
  /// in turn, and the fields must outlive the object.
  PeerFields(const Context& context, std::span<void* const> fields, const std::set<int>& peers);
  PeerFields(const PeerFields&) = delete;
  PeerFields& operator=(const PeerFields&) = delete;
  ~PeerFields();

  [[nodiscard]] bool has(int peer) const { return mapped_.contains(peer); }
  /// The address of a mapped peer's field, in the order of `fields`.
  [[nodiscard]] void* field(int peer, std::size_t index) const {
    return mapped_.at(peer).at(index).get();
  }

 private:
  const Context* context_;
  std::map<int, std::vector<std::shared_ptr<void>>> mapped_;
  bool is_shared_ = false;
};

}  // namespace lockstep::comm
