/// PageRank by power iteration. The rank that flows along an edge is a fixed-point number, so the
/// sums over edges and over ranks are exact, in any order.
#pragma once

#include <array>
#include <cmath>

#include "lockstep/exec/trace.hpp"
#include "sparse/traversal/frontier_kernels.hpp"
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

/// The step of a walker that takes each of its vertex's edges with the same chance.
struct EvenWalk {
  BlockProduct product;
  Array exits;  ///< For each own vertex, 0 if the walker can't leave it along an edge.
};

/// The rank that reaches each own vertex along the edges, in fixed point.
template <class Launcher>
Array inflows(Launcher launcher, const EvenWalk& walk, const Array& ranks) {
  const Array shares = tabulate(
      launcher, ranks.size(), sizeof(Word),
      [ranks = ranks.data<double>(), degrees = walk.exits.view()] LOCKSTEP_KERNEL(Index i) {
        return degrees[i] > 0 ? fixed_point(ranks[i] / static_cast<double>(degrees[i])) : 0;
      });
  return combine_sources(launcher, walk.product, shares, FoldSum{});
}

/// The step of a walker that takes the edges in proportion to their weights.
struct WeightedWalk {
  const PartitionedData* graph;
  Array sources;  ///< For each of the block's edges, in the order of `out`.
  Array chances;  ///< A double for each of those edges.
  Array exits;
};

/// A vertex's weights are rounded to whole numbers whose sum, below 2^63, has no order.
template <class Launcher>
WeightedWalk weighted_walk(Launcher launcher, const PartitionedData& graph) {
  const VertexGrid& grid = graph.grid;
  const Csc& out = graph.out.lists;
  const Index span = grid.span(Line::column);
  const Array sources(*launcher.device, out.size(), kOffsetBytes);
  const Array highest = filled(launcher, span, sizeof(double), 0);
  for_each_edge(launcher, out, identity(launcher, span),
                [sources = sources.data(), weights = out.values.view(),
                 highest = highest.data<Word>()] LOCKSTEP_KERNEL(Index u, Index p) {
                  // Positive doubles sort as their bits, and the mask turns -0 into 0.
                  constexpr Word kMagnitude = ~Word{0} >> 1;
                  sources[p] = static_cast<Offset>(u);
                  exec::atomic_max(highest[u], weights[p] & kMagnitude);
                });
  const Array scales =
      grid.expand(Line::column, fold_line(launcher, grid, Line::column, highest, FoldMax{}));
  const Array degrees = grid.expand(Line::column, graph.degrees);
  const Array units = tabulate(
      launcher, out.size(), sizeof(Word),
      [sources = sources.data(), weights = out.values.view(), scales = scales.data<double>(),
       degrees = degrees.view()] LOCKSTEP_KERNEL(Index p) {
        const auto weight = detail::from_bits<double>(weights[p]);
        const Offset u = sources[p];
        return weight > 0 ? fixed_point(weight / scales[u] / static_cast<double>(degrees[u])) : 0;
      });
  const Array sums = filled(launcher, span, sizeof(Word), 0);
  merge_into(launcher, units, sources, sums, Merge::sum);
  const Array exits = fold_line(launcher, grid, Line::column, sums, FoldSum{});
  const Array totals = grid.expand(Line::column, exits);
  const Array chances =
      tabulate(launcher, out.size(), sizeof(double),
               [sources = sources.data(), units = units.data<Word>(),
                totals = totals.data<Word>()] LOCKSTEP_KERNEL(Index p) {
                 const auto total = static_cast<double>(totals[sources[p]]);
                 return detail::to_bits(total > 0 ? static_cast<double>(units[p]) / total : 0);
               });
  return {&graph, sources, chances, exits};
}

template <class Launcher>
Array inflows(Launcher launcher, const WeightedWalk& walk, const Array& ranks) {
  const VertexGrid& grid = walk.graph->grid;
  const Array of_sources = grid.expand(Line::column, ranks);
  const Array sums = filled(launcher, grid.span(Line::row), sizeof(Word), 0);
  launcher.for_each_uneven(
      walk.sources.size(),
      [sources = walk.sources.data(), targets = walk.graph->out.lists.rows.data(),
       chances = walk.chances.data<double>(), ranks = of_sources.data<double>(),
       sums = sums.data<Word>()] LOCKSTEP_KERNEL(Index p) {
        exec::atomic_add(sums[targets[p]], fixed_point(ranks[sources[p]] * chances[p]));
      });
  return fold_line(launcher, grid, Line::row, sums, FoldSum{});
}

template <class Launcher, class Walk>
PageRank iterate_walk(Launcher launcher, const PartitionedData& graph, const Walk& walk,
                      const PageRankOptions& options, const ShowProgress& progress) {
  const VertexGrid& grid = graph.grid;
  const auto count = static_cast<double>(grid.vertices());
  const double damping = options.damping;
  const Array values = filled(launcher, grid.depth(), sizeof(double), detail::to_bits(1 / count));
  auto* ranks = values.data<double>();
  const Index limit = grid.vertices() > 0 ? most_iterations(options) : 0;
  Index iterations = 0;
  for (bool has_converged = false; !has_converged && iterations < limit; ++iterations) {
    if (progress) {
      progress({iterations, limit, "iterations", "", true});
    }
    const Word dangling = grid.ranks().sum(launcher.fold(
        grid.own(), FoldSum{}, [ranks, exits = walk.exits.view()] LOCKSTEP_KERNEL(Index i) {
          return exits[i] > 0 ? 0 : fixed_point(ranks[i]);
        }));
    const double even =
        (1 - damping + damping * static_cast<double>(dangling) / kWholeRank) / count;
    const Array arrived = inflows(launcher, walk, values);
    const Word change = grid.ranks().sum(launcher.fold(
        grid.own(), FoldSum{},
        [ranks, even, damping, arrived = arrived.data<Word>()] LOCKSTEP_KERNEL(Index i) {
          const double old = ranks[i];
          ranks[i] = even + damping * static_cast<double>(arrived[i]) / kWholeRank;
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

template <class Launcher>
PageRank power_iteration(Launcher launcher, const PartitionedData& graph,
                         const PageRankOptions& options, const ShowProgress& progress) {
  const exec::TraceRange range("sparse.pagerank");
  if (graph.kind.weighted) {
    return iterate_walk(launcher, graph, weighted_walk(launcher, graph), options, progress);
  }
  const EvenWalk walk{prepare_product(launcher, graph, BuiltIn::plus_second), graph.degrees};
  return iterate_walk(launcher, graph, walk, options, progress);
}

template PageRank power_iteration(UnitLauncher, const PartitionedData&, const PageRankOptions&,
                                  const ShowProgress&);

}  // namespace lockstep::sparse
