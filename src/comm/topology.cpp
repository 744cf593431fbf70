/// Numbers the nodes, and lists the ranks node by node.

#include "lockstep/comm/topology.hpp"

#include <map>
#include <numeric>

namespace lockstep::comm {
namespace {

std::vector<int> consecutive_labels(int ranks, int node_ranks) {
  std::vector<int> labels(ranks);
  for (int rank = 0; rank < ranks; ++rank) {
    labels[rank] = rank / node_ranks;
  }
  return labels;
}

}  // namespace

Topology::Topology(std::span<const int> labels) : slot_of_(labels.size()), first_slots_{0} {
  std::map<int, int> node_of_label;
  std::vector<std::vector<int>> members;
  for (int rank = 0; rank < std::ssize(labels); ++rank) {
    const int node = node_of_label.try_emplace(labels[rank], members.size()).first->second;
    members.resize(node_of_label.size());
    members[node].push_back(rank);
    node_of_.push_back(node);
  }
  for (const std::vector<int>& ranks : members) {
    for (const int rank : ranks) {
      slot_of_[rank] = static_cast<int>(rank_at_.size());
      rank_at_.push_back(rank);
    }
    first_slots_.push_back(static_cast<int>(rank_at_.size()));
    block_size_ = std::gcd(block_size_, static_cast<int>(ranks.size()));
  }
}

Topology::Topology(int ranks, int node_ranks) : Topology(consecutive_labels(ranks, node_ranks)) {}

std::span<const int> Topology::ranks_of(int node) const {
  return std::span(rank_at_).subspan(first_slots_[node],
                                     first_slots_[node + 1] - first_slots_[node]);
}

}  // namespace lockstep::comm
