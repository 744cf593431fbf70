/// The sizes that decide a product's messages and work on a grid, for an R-MAT graph.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "lockstep/sparse/graph.hpp"
#include "sparse/grid/grid_plan.hpp"

namespace lockstep::sparse {

enum class GraphStep : std::uint8_t {
  triangles,  ///< `count_triangles`.
  product     ///< C<A> = A'A over plus_times, where A is the adjacency matrix with float values.
};

/// What the kernels do for some dot products.
struct DotWork {
  double dots = 0;
  double lookups = 0;  ///< The lengths of the shorter columns.
  /// The longer columns that need a bitmap, each counted once for a tile, and their lengths.
  double bitmaps = 0;
  double bitmap_rows = 0;

  DotWork& operator+=(const DotWork& more) {
    dots += more.dots;
    lookups += more.lookups;
    bitmaps += more.bitmaps;
    bitmap_rows += more.bitmap_rows;
    return *this;
  }
};

/// The number of items that go from one rank to another, or to itself.
using PairCounts = std::function<Index(int from, int to)>;

struct Census {
  OperandSize size;  ///< Of the oriented graph, or of A.
  GridPlan plan;
  Locality locality;
  DotWork alone;  ///< The work of a single rank that has all the dot products.

  /// For triangles, the counters of degrees that go to their homes if no table fits. For a product,
  /// the columns that are dealt.
  PairCounts vertices;
  PairCounts entries;                ///< Entries sent to the ranks that their columns are dealt to.
  PairCounts dots;                   ///< Dot products sent to the ranks that compute them.
  std::vector<Index> slice_entries;  ///< See `DealtOperand`.
  std::vector<DotWork> work;         ///< For each rank and tile.
};

/// The job of which a census is taken. The context is of one rank.
struct CensusJob {
  const comm::Context* context;
  const comm::Topology* topology;
  exec::Backend backend;
  GraphStep step;
  int scale;

  [[nodiscard]] Index ranks() const { return topology->ranks(); }
};

/// Generates the graph and counts exactly. It takes memory for each pair of ranks.
Census count_census(const CensusJob& job);

/// Estimates the same from R-MAT's probabilities, at any scale.
Census estimate_census(const CensusJob& job);

/// The words of a `DealView` for bins of these weights, on the host.
std::vector<Word> deal_on_host(const CensusJob& job, const GridPlan& plan,
                               const std::vector<Index>& weights);

}  // namespace lockstep::sparse
