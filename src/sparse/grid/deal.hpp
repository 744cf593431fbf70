/// Deals an operand's columns to the ranks of a grid, by weight. See `grid_plan.hpp` for the terms.
#pragma once

#include <vector>

#include "comm/transport/shuffle.hpp"
#include "sparse/grid/grid_plan.hpp"

namespace lockstep::sparse {

/// Some columns, each with its length or its degree. The ranks' lists together have each column at
/// most once.
struct ColumnWeights {
  Array ids;
  Array weights;
};

/// `GridPlan::deal` for bins of the given 64-bit weights, which the device sorts. The call involves
/// no other rank.
template <class Launcher>
Array deal_bins(Launcher launcher, const GridPlan& plan, Array weights, Index total_weight);

/// An operand that has been dealt.
struct DealtOperand {
  Bins bins;
  Array words;                       ///< See `DealView`.
  Csc part;                          ///< This rank's columns, whose slots are `Place::local`.
  std::vector<Index> slice_entries;  ///< The entries of each slice of each rank.

  [[nodiscard]] DealView view() const { return {bins, words.data<Word>()}; }
};

/// Deals a matrix's columns by their lengths, and sends them compressed. Every rank makes the call.
template <class Launcher>
DealtOperand deal_columns(Launcher launcher, const GridPlan& plan, Bins bins,
                          const MatrixData& matrix);

/// Deals a graph's columns by degree, from edges that may lie on any rank. A column's rows must
/// ascend with the rank and the offset. This rank's part is left in `edges` too, with the ids that
/// the part gives its columns. Every rank makes the call.
template <class Launcher>
DealtOperand deal_edges(Launcher launcher, const comm::Context& context, const GridPlan& plan,
                        const ColumnWeights& degrees, Index all_edges, Coo& edges);

/// Sends keys that are sorted by their bits from `rank_shift` up to the ranks that those bits name,
/// and returns the shuffle for what goes with them. Only the keys' lower bits are sure to arrive.
template <class Launcher>
comm::Shuffle send_keys(Launcher launcher, const comm::Context& context, Array& keys,
                        int rank_shift);

}  // namespace lockstep::sparse
