/// The rules by which the ranks count degrees and direct edges, which a dry run follows too.
#pragma once

#include <algorithm>

#include "sparse/grid/grid_plan.hpp"

namespace lockstep::sparse {

/// Whether every rank may keep a counter for every vertex: only if that takes no more than a few
/// words for each of the rank's edges.
inline bool fits_degree_table(Index order, Index edges, Index ranks) {
  constexpr Index kVerticesPerEdge = 3;
  return order < std::min(kVerticesPerEdge * (edges / ranks), exec::kMaxArraySize);
}

/// The ranks add the table's 32-bit counters in pairs. No degree is large enough to carry.
inline Index table_words(Index order) { return exec::ceil_div<Index>(order, 2); }

/// Without a table, a vertex's counter is on the rank whose number is the vertex's bin.
inline Bins homes_of_vertices(Index order, Index ranks) { return Bins::for_ids(order, ranks); }

/// Directs an edge of the lower triangle from its end of lower degree to its end of higher degree.
/// Each triangle is then found once, and no out-degree exceeds the square root of twice the number
/// of edges.
LOCKSTEP_HD bool leaves_row(Index row_degree, Index column_degree) {
  return row_degree < column_degree;
}

/// The locality of a graph that is yet to be directed, from its edges, its degrees' squares, and
/// the edges whose ends have different owners. A vertex keeps about half of its edges.
inline Locality locality_of_graph(Index edges, Index squared_degrees, Index cut_edges) {
  return {edges, {edges, squared_degrees / 4, cut_edges}, {edges, 0, 0}};
}

}  // namespace lockstep::sparse
