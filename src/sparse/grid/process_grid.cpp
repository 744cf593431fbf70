/// Chooses the grid's shape and each node's block, and routes an all-gather's parts.
#include "sparse/grid/process_grid.hpp"

#include <algorithm>
#include <map>
#include <utility>

namespace lockstep::sparse {
namespace {

/// The rows of a node's block. A rank receives its share of a column's parts over the network, and
/// of a row's. The column's count twice, since no kernel hides them.
Index block_rows(Index rows, Index columns, Index block_size) {
  Index best = 1;
  Index least = ~Index{0};
  for (Index height = 1; height <= block_size; ++height) {
    const Index width = block_size / height;
    if (height * width == block_size && rows % height == 0 && columns % width == 0) {
      if (const Index parts = 2 * (rows / height) + columns / width; parts <= least) {
        least = parts;
        best = height;
      }
    }
  }
  return best;
}

}  // namespace

ProcessGrid::ProcessGrid(const comm::Topology& topology)
    : ranks_(topology.ranks()), cells_(topology.ranks()) {
  for (Index rows = 1; rows * rows <= size(); ++rows) {
    rows_ = size() % rows == 0 ? rows : rows_;
  }
  const Index block_size = topology.block_size();
  const Index height = block_rows(rows_, columns(), block_size);
  const Index blocks_down = rows_ / height;
  for (int rank = 0; rank < topology.ranks(); ++rank) {
    const Index block = topology.slot_of(rank) / block_size;
    const Index within = topology.slot_of(rank) % block_size;
    const Index row = block % blocks_down * height + within % height;
    const Index column = block / blocks_down * (block_size / height) + within / height;
    cells_[rank] = row * columns() + column;
    ranks_[cells_[rank]] = rank;
  }
}

std::vector<int> ProcessGrid::row_through(int rank) const {
  std::vector<int> line(columns());
  for (Index column = 0; column < columns(); ++column) {
    line[column] = static_cast<int>(ranks_[row_of(rank) * columns() + column]);
  }
  return line;
}

std::vector<int> ProcessGrid::column_through(int rank) const {
  std::vector<int> line(rows_);
  for (Index row = 0; row < rows_; ++row) {
    line[row] = static_cast<int>(ranks_[row * columns() + column_of(rank)]);
  }
  return line;
}

AllGather::AllGather(const comm::Topology& topology, std::vector<int> line, int rank)
    : line_(std::move(line)) {
  const auto own = static_cast<int>(std::ranges::find(line_, rank) - line_.begin());
  std::map<int, std::vector<int>> members_of_nodes;
  for (int member = 0; member < std::ssize(line_); ++member) {
    members_of_nodes[topology.node_of(line_[member])].push_back(member);
  }
  // The n-th part from outside a node goes to the node's n-th member, counted cyclically.
  const auto turn_of = [](int part, const std::vector<int>& members) {
    const auto before = std::ranges::lower_bound(members, part) - members.begin();
    return (part - before) % std::ssize(members);
  };
  for (const auto& [node, members] : members_of_nodes) {
    if (node != topology.node_of(rank)) {
      relays_.push_back(line_[members[turn_of(own, members)]]);
    }
  }
  const std::vector<int>& near = members_of_nodes[topology.node_of(rank)];
  for (const int member : near) {
    shares_.push_back({member});
  }
  for (int part = 0; part < std::ssize(line_); ++part) {
    if (!topology.share_node(line_[part], rank)) {
      shares_[turn_of(part, near)].push_back(part);
    }
  }
  std::ranges::rotate(shares_, shares_.begin() + (std::ranges::find(near, own) - near.begin()));
}

std::vector<Index> AllGather::offsets(std::span<const Index> sizes) const {
  std::vector<Index> starts(line_.size() + 1);
  for (const std::vector<int>& parts : shares_) {
    for (const int part : parts) {
      starts[part] = std::exchange(starts.back(), starts.back() + sizes[part]);
    }
  }
  return starts;
}

std::array<Hop, 2> AllGather::hops(std::span<const Index> sizes, Index width) const {
  const auto append = [](std::vector<comm::Message>& messages, int peer, Index at, Index bytes) {
    if (bytes > 0) {
      messages.push_back({peer, at, bytes});
    }
    return at + bytes;
  };
  const std::vector<int>& own = shares_.front();
  Hop between{.received_from = sizes[own.front()] * width};
  for (const int relay : relays_) {
    append(between.sent, relay, 0, between.received_from);
  }
  Index end = 0;
  for (const int part : std::span(own).subspan(1)) {
    end = append(between.received, line_[part], end, sizes[part] * width);
  }

  Hop within{.received_from = between.received_from + end};
  end = 0;
  for (const std::vector<int>& parts : std::span(shares_).subspan(1)) {
    Index bytes = 0;
    for (const int part : parts) {
      bytes += sizes[part] * width;
    }
    append(within.sent, line_[parts.front()], 0, within.received_from);
    end = append(within.received, line_[parts.front()], end, bytes);
  }
  return {between, within};
}

}  // namespace lockstep::sparse
