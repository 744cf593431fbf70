/// The ranks as a 2-D grid, and the messages of an all-gather along one of its rows or columns.
/// Nothing here communicates.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "exec/arrays/array.hpp"
#include "lockstep/comm/topology.hpp"
#include "lockstep/comm/transport.hpp"

namespace lockstep::sparse {

using exec::Index;

/// The squarest grid of a job's ranks, with no more rows than columns. A node's ranks form a block
/// of the grid, so that they need few stripes between them.
class ProcessGrid {
 public:
  explicit ProcessGrid(const comm::Topology& topology);

  [[nodiscard]] Index rows() const { return rows_; }
  [[nodiscard]] Index columns() const { return size() / rows_; }
  [[nodiscard]] Index size() const { return ranks_.size(); }
  /// The ranks, row by row.
  [[nodiscard]] const std::vector<Index>& ranks() const { return ranks_; }
  [[nodiscard]] Index row_of(int rank) const { return cells_[rank] / columns(); }
  [[nodiscard]] Index column_of(int rank) const { return cells_[rank] % columns(); }

  /// The ranks in the same row as `rank`, and those in the same column.
  [[nodiscard]] std::vector<int> row_through(int rank) const;
  [[nodiscard]] std::vector<int> column_through(int rank) const;

 private:
  Index rows_ = 1;
  std::vector<Index> ranks_;
  std::vector<Index> cells_;  ///< Each rank's offset in `ranks_`.
};

/// One exchange within an array. What is sent begins at the array's start. What is received lies
/// without gaps from the byte `received_from` on, from which its offsets count.
struct Hop {
  std::vector<comm::Message> sent;
  std::vector<comm::Message> received;
  Index received_from = 0;
};

/// One rank's view of an all-gather among the ranks of a line, each of which contributes a part.
///
/// A part enters each node once. In the first hop its owner sends it to one rank of every other
/// node, and those ranks take turns, so that all of a node's network cards are busy. In the second
/// hop each rank passes its own part and those that it has received to the others of its node.
class AllGather {
 public:
  AllGather(const comm::Topology& topology, std::vector<int> line, int rank);

  [[nodiscard]] const std::vector<int>& line() const { return line_; }

  /// The offset of each part in this rank's gathered array, and then that array's size. `sizes`
  /// and the result are in the line's order. The rank's own part comes first in the array.
  [[nodiscard]] std::vector<Index> offsets(std::span<const Index> sizes) const;
  /// The two hops, for parts of so many elements of `width` bytes.
  [[nodiscard]] std::array<Hop, 2> hops(std::span<const Index> sizes, Index width) const;

 private:
  std::vector<int> line_;
  /// The ranks of other nodes to which this rank sends its part.
  std::vector<int> relays_;
  /// For each rank of this node, beginning with this rank, the parts that it passes on: its own,
  /// and then those from other nodes. A part is named by its owner's offset in the line.
  std::vector<std::vector<int>> shares_;
};

}  // namespace lockstep::sparse
