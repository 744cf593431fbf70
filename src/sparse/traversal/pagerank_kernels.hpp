/// PageRank by power iteration. The rank that flows along an edge is a fixed-point number, so the
/// sums over edges and over ranks are exact, in any order.
#pragma once

#include <array>
#include <cmath>

#include "lockstep/exec/trace.hpp"
#include "sparse/traversal/spmv_kernels.hpp"

namespace lockstep::sparse {

/// The fixed-point form of 1. All ranks add up to 1, and all their changes to at most 2.
inline constexpr double kWholeRank = 0x1p62;

LOCKSTEP_HD Word fixed_point(double rank) {
  return static_cast<Word>(std::rint(rank * kWholeRank));
}

/// The iterations after which the error is within the tolerance on any graph. The first error is at
/// most 2, and each iteration multiplies it by the damping or less.
inline Index most_iterations(const PageRankOptions& options) {
  Index iterations = 0;
  double error = 2;
  for (; error > options.tolerance; ++iterations) {
    error *= options.damping;
  }
  return iterations;
}

template <class Launcher>
PageRank power_iteration(Launcher launcher, const PartitionedData& graph,
                         const PageRankOptions& options, const ShowProgress& progress) {
  const exec::TraceRange range("sparse.pagerank");
  const VertexGrid& grid = graph.grid;
  const auto count = static_cast<double>(grid.vertices());
  const double damping = options.damping;
  const BlockProduct product = prepare_product(launcher, graph, BuiltIn::plus_second);
  const Array values = filled(launcher, grid.depth(), sizeof(double), detail::to_bits(1 / count));
  const Array shares = filled(launcher, grid.depth(), sizeof(Word), 0);
  auto* ranks = values.data<double>();
  const Index limit = grid.vertices() > 0 ? most_iterations(options) : 0;
  Index iterations = 0;
  for (bool has_converged = false; !has_converged && iterations < limit; ++iterations) {
    if (progress) {
      progress({iterations, limit, "iterations", "", true});
    }
    const Word dangling = grid.ranks().sum(launcher.fold(
        grid.own(), FoldSum{},
        [ranks, degrees = graph.degrees.view(),
         shares = shares.data<Word>()] LOCKSTEP_KERNEL(Index i) {
          shares[i] = degrees[i] > 0 ? fixed_point(ranks[i] / static_cast<double>(degrees[i])) : 0;
          return degrees[i] > 0 ? 0 : fixed_point(ranks[i]);
        }));
    const double even =
        (1 - damping + damping * static_cast<double>(dangling) / kWholeRank) / count;
    const Array inflows = combine_sources(launcher, product, shares, FoldSum{});
    const Word change = grid.ranks().sum(launcher.fold(
        grid.own(), FoldSum{},
        [ranks, even, damping, inflows = inflows.data<Word>()] LOCKSTEP_KERNEL(Index i) {
          const double old = ranks[i];
          ranks[i] = even + damping * static_cast<double>(inflows[i]) / kWholeRank;
          return fixed_point(std::abs(ranks[i] - old));
        }));
    // The changes that are still to come are bounded by a geometric series.
    has_converged =
        damping * static_cast<double>(change) / kWholeRank <= (1 - damping) * options.tolerance;
  }
  return {vector_of_vertices(launcher, graph, Type::fp64, identity(launcher, grid.own()),
                             values.slice(0, grid.own())),
          iterations};
}

template PageRank power_iteration(UnitLauncher, const PartitionedData&, const PageRankOptions&,
                                  const ShowProgress&);

}  // namespace lockstep::sparse
