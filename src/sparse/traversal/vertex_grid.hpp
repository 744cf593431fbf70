/// The 2-D partition of a graph (Buluc and Madduri, 2011), and its exchanges.
///
/// Vertices are *numbered* from 0 in the order of their indices, and are dealt to the ranks by a
/// hash. The edge from u to v is on the rank in the grid's column of u's owner and in the row of
/// v's owner. So a rank's *block* has edges from the vertices of its column to those of its row.
/// Values reach a block by an all-gather along one line (*expand*), and go back to their owners
/// along the other (*fold*). A rank talks to about twice the root of the number of ranks.
///
/// A vertex has a *local* offset on its owner, and an *offset in the line*, in which the owners'
/// vertices lie end to end.
#pragma once

#include <cstdint>
#include <vector>

#include "comm/transport/shuffle.hpp"
#include "sparse/grid/grid_plan.hpp"

namespace lockstep::sparse {

enum class Line : std::uint8_t { row, column };

inline Line other_line(Line line) { return line == Line::row ? Line::column : Line::row; }

/// The bits in a word of a bitmap of vertices.
inline constexpr Offset kWordBits = 32;

/// What a kernel needs to place any vertex.
struct VertexPlaces {
  Bins bins;  ///< A bin is a rank, and a level is a local offset.
  /// For each rank: its row, its column, and its positions in that row and in that column.
  const Offset* lines;
  const Offset* ranks;  ///< The grid's ranks, row by row.
  Index columns;

  static constexpr Index kFields = 4;

  [[nodiscard]] LOCKSTEP_HD Index rank_of_edge(Index source, Index target) const {
    return ranks[lines[kFields * bins.bin_of(target)] * columns +
                 lines[kFields * bins.bin_of(source) + 1]];
  }
  [[nodiscard]] LOCKSTEP_HD Index offset_in(Line line, Index vertex) const {
    return lines[kFields * bins.bin_of(vertex) + (line == Line::row ? 2 : 3)] * bins.depth +
           bins.level_of(vertex);
  }
};

/// Every rank makes every call that takes or returns an array or a shuffle.
class VertexGrid {
 public:
  /// Throws an `InputError` if the ranks can't hold so many vertices.
  VertexGrid(const comm::Context& context, Index vertices);

  [[nodiscard]] const comm::Context& context() const { return *context_; }
  [[nodiscard]] const comm::Communicator& ranks() const { return context_->ranks(); }
  [[nodiscard]] Index vertices() const { return vertices_; }
  [[nodiscard]] Shape shape() const { return {column_.size(), row_.size()}; }
  [[nodiscard]] VertexPlaces places() const {
    return {bins_, lines_.data(), grid_ranks_.data(), row_.size()};
  }

  /// The size of an array with an element for each own vertex. It is the same on every rank, and a
  /// multiple of `kWordBits`, so only the first `own()` elements stand for vertices.
  [[nodiscard]] Index depth() const { return bins_.depth; }
  [[nodiscard]] Index own() const { return own_; }
  [[nodiscard]] bool owns(Index vertex) const {
    return bins_.bin_of(vertex) == static_cast<Index>(ranks().rank());
  }

  [[nodiscard]] Index ranks_in(Line line) const { return ranks_of(line).size(); }
  /// The number of offsets in a line, and the first of this rank's.
  [[nodiscard]] Index span(Line line) const { return ranks_in(line) * depth(); }
  [[nodiscard]] Index first_offset(Line line) const;

  /// The arrays of a line's ranks, end to end.
  [[nodiscard]] Array expand(Line line, const Array& own) const;
  /// The exchange that gives a line's n-th rank the elements from `cuts[n]` up to `cuts[n + 1]`.
  [[nodiscard]] comm::Shuffle to_owners(Line line, const std::vector<Index>& cuts) const;

  /// The element of an array of own vertices that stands for a vertex, on every rank.
  [[nodiscard]] Word value_at(const Array& own, Index vertex) const {
    return ranks().sum(owns(vertex) ? own.at(bins_.level_of(vertex)) : 0);
  }

 private:
  [[nodiscard]] const std::vector<int>& ranks_of(Line line) const {
    return line == Line::row ? row_ : column_;
  }

  const comm::Context* context_;
  Index vertices_;
  Bins bins_;
  Index own_ = 0;
  /// The ranks of this rank's lines, in ascending order.
  std::vector<int> row_;
  std::vector<int> column_;
  Array lines_;
  Array grid_ranks_;
};

}  // namespace lockstep::sparse
