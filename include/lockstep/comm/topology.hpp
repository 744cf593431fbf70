/// Which ranks share a node, and so its fast links.
#pragma once

#include <span>
#include <vector>

namespace lockstep::comm {

/// The ranks of each node. Nodes are numbered in the order of their first ranks.
class Topology {
 public:
  /// Ranks with equal labels share a node. There is one label for each rank.
  explicit Topology(std::span<const int> labels);
  /// Each `node_ranks` consecutive ranks share a node, and the last node may have fewer.
  Topology(int ranks, int node_ranks);

  [[nodiscard]] int ranks() const { return static_cast<int>(node_of_.size()); }
  [[nodiscard]] int nodes() const { return static_cast<int>(first_slots_.size()) - 1; }
  [[nodiscard]] int node_of(int rank) const { return node_of_[rank]; }
  [[nodiscard]] bool share_node(int a, int b) const { return node_of_[a] == node_of_[b]; }
  /// A node's ranks, in ascending order.
  [[nodiscard]] std::span<const int> ranks_of(int node) const;

  /// A slot is a rank's place when the ranks are listed node by node. It differs from the rank
  /// where the launcher deals ranks to the nodes in turn.
  [[nodiscard]] int slot_of(int rank) const { return slot_of_[rank]; }
  [[nodiscard]] int rank_at(int slot) const { return rank_at_[slot]; }
  /// The largest number that divides every node's rank count. If the slots are cut into blocks of
  /// this size, each block lies on one node.
  [[nodiscard]] int block_size() const { return block_size_; }

 private:
  std::vector<int> node_of_;
  std::vector<int> slot_of_;
  std::vector<int> rank_at_;
  std::vector<int> first_slots_;
  int block_size_ = 0;
};

}  // namespace lockstep::comm
