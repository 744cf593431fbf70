/// Takes a census by following each entry of a generated graph through the product's own plan.
#include <algorithm>
#include <memory>
#include <numeric>
#include <utility>

#include "lockstep/exec/launch.hpp"
#include "sparse/dry_run/census.hpp"
#include "sparse/graph/algorithms.hpp"
#include "sparse/graph/degrees.hpp"
#include "sparse/grid/deal.hpp"
#include "sparse/matrix/assemble.hpp"
#include "sparse/matrix/compress.hpp"
#include "sparse/matrix/primitives.hpp"

namespace lockstep::sparse {
namespace {

/// A count for each pair of ranks. Copies share the counts.
class PairTable {
 public:
  explicit PairTable(Index ranks)
      : ranks_(ranks), counts_(std::make_shared<std::vector<Offset>>(ranks * ranks)) {}

  void add(Index from, Index to) { ++(*counts_)[from * ranks_ + to]; }
  Index operator()(int from, int to) const { return (*counts_)[from * ranks_ + to]; }

 private:
  Index ranks_;
  std::shared_ptr<std::vector<Offset>> counts_;
};

/// The step's input, with each entry's owner.
struct OwnedEntries {
  std::vector<Index> rows;
  std::vector<Index> columns;
  std::vector<Index> owners;  ///< Of each column.
  std::vector<Index> degrees;
};

/// A graph's columns are partitioned by the edges that were drawn, with their loops and duplicates.
std::vector<Index> drawn_columns(const CensusJob& job) {
  const Coo drawn = exec::with_launcher(job.context->device(), [&](auto launcher) {
    return draw_rmat_edges(launcher, job.context->ranks(), {.scale = job.scale});
  });
  std::vector<Index> columns = drawn.columns.download();
  std::ranges::transform(columns, drawn.rows.download(), columns.begin(), std::ranges::min);
  return columns;
}

OwnedEntries generate_entries(const CensusJob& job) {
  exec::Device& device = job.context->device();
  const Index order = Index{1} << job.scale;
  const bool is_graph = job.step == GraphStep::triangles;
  const Graph graph = generate(*job.context, {.scale = job.scale});
  const Coo stored = local_entries(is_graph ? graph.edges() : graph.adjacency());
  OwnedEntries entries{stored.rows.download(), stored.columns.download(), std::vector<Index>(order),
                       std::vector<Index>(order)};
  for (Index e = 0; e < stored.size(); ++e) {
    ++entries.degrees[entries.columns[e]];
    entries.degrees[entries.rows[e]] += is_graph ? 1 : 0;
  }

  Array sorted = is_graph ? Array(device, drawn_columns(job), index_width(order)) : stored.columns;
  const std::vector<Index> partition = exec::with_launcher(device, [&](auto launcher) {
    sort_with_permutation(launcher, sorted, order);
    return balanced_partition(launcher, job.context->ranks(), sorted, order, job.ranks());
  });
  for (Index rank = 0; rank < job.ranks(); ++rank) {
    std::fill_n(entries.owners.data() + partition[rank], partition[rank + 1] - partition[rank],
                rank);
  }
  return entries;
}

Locality count_locality(const CensusJob& job, const OwnedEntries& entries) {
  const Index size = entries.rows.size();
  Index squares = 0;
  for (const Index degree : entries.degrees) {
    squares += squared_length(degree);
  }
  Index cut = 0;
  for (Index e = 0; e < size; ++e) {
    cut += entries.owners[entries.rows[e]] != entries.owners[entries.columns[e]] ? 1 : 0;
  }
  return job.step == GraphStep::triangles
             ? locality_of_graph(size, squares, cut)
             : Locality{size, {size, squares, cut}, {size, squares, 0}};
}

/// Each rank sends a counter for each different end of its edges.
PairTable count_counters(const CensusJob& job, const OwnedEntries& entries) {
  PairTable counters(job.ranks());
  const Bins homes = homes_of_vertices(entries.degrees.size(), job.ranks());
  std::vector<Index> last_sender(entries.degrees.size(), job.ranks());
  for (Index e = 0; e < entries.rows.size(); ++e) {
    const Index owner = entries.owners[entries.columns[e]];
    for (const Index vertex : {entries.rows[e], entries.columns[e]}) {
      if (std::exchange(last_sender[vertex], owner) != owner) {
        counters.add(owner, homes.bin_of(vertex));
      }
    }
  }
  return counters;
}

/// Adds up the bitmaps, given for each dot product that needs one a key of its tile and its longer
/// column. The key's column is among those of both operands.
void count_bitmaps(const CensusJob& job, const std::vector<Index>& keys,
                   const std::vector<Index>& lengths, Census& census) {
  const Index columns = 2 * lengths.size();
  const std::vector<Index> different =
      exec::with_launcher(job.context->device(), [&](auto launcher) {
        return unique_keys(launcher, Array(job.context->device(), keys, sizeof(Index)),
                           census.work.size() * columns)
            .keys.download();
      });
  std::vector<bool> is_counted(columns);
  for (const Index key : different) {
    const DotWork bitmap{.bitmaps = 1,
                         .bitmap_rows = static_cast<double>(lengths[key % lengths.size()])};
    census.work[key / columns] += bitmap;
    if (!is_counted[key % columns]) {
      is_counted[key % columns] = true;
      census.alone += bitmap;
    }
  }
}

}  // namespace

std::vector<Word> deal_on_host(const CensusJob& job, const GridPlan& plan,
                               const std::vector<Index>& weights) {
  exec::Device& device = job.context->device();
  return exec::with_launcher(device, [&](auto launcher) {
    return deal_bins(launcher, plan, Array(device, weights, sizeof(Index)),
                     std::accumulate(weights.begin(), weights.end(), Index{0}))
        .download();
  });
}

Census count_census(const CensusJob& job) {
  const bool is_graph = job.step == GraphStep::triangles;
  OwnedEntries input = generate_entries(job);
  const OperandSize size{input.degrees.size(), input.rows.size()};
  Census census{size, GridPlan(*job.topology, job.backend, size, size, 0),
                count_locality(job, input)};
  const GridPlan& plan = census.plan;

  std::vector<Index> weights(plan.a_bins.count);
  for (Index vertex = 0; vertex < size.columns; ++vertex) {
    weights[plan.a_bins.bin_of(vertex)] += input.degrees[vertex];
  }
  const std::vector<Word> words = deal_on_host(job, plan, weights);
  std::vector<Place> places(size.columns);
  for (Index vertex = 0; vertex < size.columns; ++vertex) {
    places[vertex] = DealView{plan.a_bins, words.data()}.place_of(vertex);
  }
  const auto crossing = [&](const Place& a, const Place& b) {
    return plan.grid.ranks()[a.row * plan.grid.columns() + b.column];
  };

  PairTable columns(job.ranks());
  for (Index vertex = 0; vertex < size.columns; ++vertex) {
    if (input.degrees[vertex] > 0) {
      columns.add(input.owners[vertex], crossing(places[vertex], places[vertex]));
    }
  }
  census.vertices = is_graph ? count_counters(job, input) : columns;

  PairTable entries(job.ranks());
  PairTable dots(job.ranks());
  std::vector<Index> lengths(size.columns);
  census.slice_entries.resize(job.ranks() * plan.slices());
  for (Index e = 0; e < size.entries; ++e) {
    Index& row = input.rows[e];
    Index& column = input.columns[e];
    const Index owner = input.owners[column];
    if (is_graph && leaves_row(input.degrees[row], input.degrees[column])) {
      std::swap(row, column);
    }
    const Index dealt = crossing(places[column], places[column]);
    entries.add(owner, dealt);
    dots.add(is_graph ? dealt : owner, crossing(places[row], places[column]));
    ++lengths[column];
    ++census.slice_entries[dealt * plan.slices() + places[column].local / plan.dots.streamed.width];
  }
  census.entries = entries;
  census.dots = dots;

  census.work.resize(job.ranks() * plan.dots.tiles());
  std::vector<Index> bitmap_keys;
  for (Index e = 0; e < size.entries; ++e) {
    const Index a = input.rows[e];
    const Index b = input.columns[e];
    const Index tile =
        crossing(places[a], places[b]) * plan.dots.tiles() + plan.dots.tile(places[a], places[b]);
    const detail::DotExtents extents{.a_length = static_cast<Offset>(lengths[a]),
                                     .b_length = static_cast<Offset>(lengths[b])};
    const DotWork dot{.dots = 1, .lookups = static_cast<double>(extents.shorter())};
    census.work[tile] += dot;
    census.alone += dot;
    if (detail::bucket_of(extents) >= detail::kMerge) {
      bitmap_keys.push_back(2 * tile * size.columns +
                            (extents.a_is_longer() ? a : size.columns + b));
    }
  }
  count_bitmaps(job, bitmap_keys, lengths, census);
  return census;
}

}  // namespace lockstep::sparse
