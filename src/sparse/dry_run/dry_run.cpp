/// Lists a step's operations in the order of `triangle_kernels.hpp`, `spgemm_kernels.hpp` and
/// `grid_product_kernels.hpp`, with the sizes of a census.
#include "sparse/dry_run/dry_run.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <string>
#include <utility>

#include "lockstep/error.hpp"
#include "sparse/dry_run/costs.hpp"
#include "sparse/graph/degrees.hpp"
#include "sparse/product/spgemm.hpp"

namespace lockstep::sparse {
namespace {

constexpr int kMaxCountedScale = 18;
constexpr Index kMaxCountedRanks = 2048;
constexpr int kValueBytes = sizeof(float);

/// Writes one rank's schedule.
class RankPlanner {
 public:
  RankPlanner(const CensusJob& job, const Census& census, int rank)
      : job_(&job),
        census_(&census),
        plan_(&census.plan),
        is_graph_(job.step == GraphStep::triangles),
        schedule_{.rank = rank} {}

  /// The whole step on a single rank, which uses no grid.
  comm::Schedule alone() && {
    const auto entries = static_cast<double>(census_->size.entries);
    kernel("expand", entries * cost::kExpand);
    if (is_graph_) {
      kernel("orient", entries * (cost::kCountInTable + cost::kOrient));
      kernel("sort by column", entries * (cost::sort(job_->scale) + cost::kCompress));
    }
    kernel("classify", cost::classify(census_->alone, job_->scale + 1));
    kernel("dot products", cost::dot_products(census_->alone, job_->step));
    kernel("results", entries * (is_graph_ ? cost::kPass : cost::kCompact + cost::kCompress));
    return std::move(schedule_);
  }

  comm::Schedule on_grid() && {
    const double own = sent(census_->entries);
    if (is_graph_) {
      count_degrees(own);
    } else {
      check_memory();
    }
    kernel("locality", own * (is_graph_ ? cost::kPass : cost::kExpand + 2 * cost::kPass));
    collective("locality", sizeof(Locality));
    if (!is_graph_) {
      collective("mask entries", sizeof(Index));
    }
    check_memory();
    deal(own);
    compute();
    if (is_graph_) {
      kernel("sum", received(census_->dots) * cost::kPass);
      collective("triangles", sizeof(Index));
    } else {
      return_results();
    }
    collective("buckets", sizeof(BucketCounts::dots));
    collective("work", sizeof(Index));
    collective("most work", sizeof(Index));
    if (!is_graph_) {
      kernel("results", own * (cost::kCompact + cost::kCompress));
      for (const char* name : {"entries", "first value", "other values"}) {
        collective(name, sizeof(Index));
      }
    }
    return std::move(schedule_);
  }

 private:
  [[nodiscard]] int rank() const { return schedule_.rank; }
  [[nodiscard]] int ranks() const { return job_->topology->ranks(); }
  [[nodiscard]] int last() const { return static_cast<int>(schedule_.operations.size()) - 1; }

  static PairCounts reversed(const PairCounts& counts) {
    return [&counts](int from, int to) { return counts(to, from); };
  }
  [[nodiscard]] double sent(const PairCounts& counts) const {
    Index sum = 0;
    for (int peer = 0; peer < ranks(); ++peer) {
      sum += counts(rank(), peer);
    }
    return static_cast<double>(sum);
  }
  [[nodiscard]] double received(const PairCounts& counts) const { return sent(reversed(counts)); }

  int kernel(std::string name, double work, double copied_bytes = 0) {
    return schedule_.add({.name = std::move(name),
                          .after = std::exchange(awaited_, {}),
                          .work = work,
                          .copied_bytes = copied_bytes});
  }
  void collective(std::string name, Index bytes) {
    schedule_.add_collective(std::move(name), bytes, std::exchange(awaited_, {}));
  }
  /// See `Context::require_memory`.
  void check_memory() {
    collective("barrier", 0);
    collective("memory", sizeof(Index));
  }

  /// The construction of a `Shuffle`, and one of its exchanges, for which the host waits.
  void exchange_counts() {
    kernel("bounds", cost::kHostWait);
    collective("counts", ranks() * sizeof(Index));
  }
  void shuffle(const std::string& name, const PairCounts& counts, Index width) {
    std::vector<comm::Message> out;
    std::vector<comm::Message> in;
    for (int peer = 0; peer < ranks(); ++peer) {
      out.push_back({peer, 0, counts(rank(), peer) * width});
      in.push_back({peer, 0, counts(peer, rank()) * width});
    }
    awaited_.push_back(schedule_.add_exchange(name, out, in, {last()}));
    kernel("own " + name, cost::kHostWait, 2 * static_cast<double>(out[rank()].bytes));
  }

  void count_degrees(double own) {
    const Index order = census_->size.columns;
    kernel("expand", own * cost::kExpand);
    if (fits_degree_table(order, census_->size.entries, ranks())) {
      kernel("count degrees", own * cost::kCountInTable, static_cast<double>(order * kOffsetBytes));
      collective("degrees", table_words(order) * sizeof(Word));
    } else {
      const PairCounts& counters = census_->counters;
      const double unique = cost::sort(job_->scale) + cost::kUnique;
      kernel("count ends", own * (cost::kAddress + unique + cost::kCountInTable));
      exchange_counts();
      shuffle("vertices", counters, kOffsetBytes);
      kernel("find counters", received(counters) * unique);
      shuffle("counters", counters, kOffsetBytes);
      kernel("sum counters", received(counters) * (cost::kCountInTable + cost::kPermute));
      shuffle("degrees", reversed(counters), kOffsetBytes);
      kernel("columns' degrees", own * cost::kPass);
    }
    kernel("orient", own * cost::kOrient);
  }

  /// The cost for each item of a sort by so many bits, and of gathering what goes with the keys.
  [[nodiscard]] double sorting(int bits, int width, int gathers) const {
    return bits > 0 ? cost::sort(bits, width) + (is_graph_ ? 0 : gathers * cost::kPermute) : 0;
  }

  void deal(double own) {
    kernel("weigh bins", is_graph_ ? 0 : own * cost::kExpand);
    collective("weights", plan_->a_bins.count * sizeof(Word));
    const int shift = bits_below(plan_->part_columns(plan_->a_bins));
    kernel("sort by owner",
           cost::kDealBins +
               own * (cost::kAddress + sorting(bits_below(ranks()), key_width(ranks(), shift), 2)));
    exchange_counts();
    shuffle("columns", census_->entries, sent_key_width(shift));
    shuffle("rows", census_->entries, kOffsetBytes);
    if (!is_graph_) {
      shuffle("values", census_->entries, kValueBytes);
    }
    kernel("sort by column",
           2 * cost::kHostWait +
               received(census_->entries) * (sorting(shift, kOffsetBytes, 2) + cost::kPass));
    collective("slices", census_->slice_entries.size() * sizeof(Index));
  }

  /// Allocates a piece, and copies the own slice into it.
  int prepare(const Stripe& stripe, Index piece) {
    const auto [begin, end] = stripe.own_entries(piece);
    return kernel("own slice", cost::kHostWait,
                  2 * static_cast<double>((end - begin) * (kOffsetBytes + value_bytes())));
  }
  /// A piece's exchanges, which begin after the given kernel. The CPU has no streams, so there they
  /// follow the last kernel. Returns the last of them.
  int transfer(const Stripe& stripe, Index piece, int after) {
    const bool overlaps = job_->backend == exec::Backend::cuda;
    after = overlaps ? after : last();
    for (const PieceHop& hop : stripe.hops(piece, kOffsetBytes, value_bytes())) {
      schedule_.add_exchange("piece", hop.sent, hop.received, {after});
    }
    return last();
  }
  void take(const Stripe& stripe, int arrival) {
    awaited_.push_back(arrival);
    kernel("pointers", cost::kHostWait,
           2 * static_cast<double>(stripe.pointer_offsets().back() * kOffsetBytes));
  }
  [[nodiscard]] int value_bytes() const { return is_graph_ ? 0 : kValueBytes; }

  void compute() {
    const DotAddressing& dots = plan_->dots;
    const Stripe kept(*plan_, *job_->topology, rank(), Stripe::Kind::kept, census_->slice_entries);
    const Stripe streamed(*plan_, *job_->topology, rank(), Stripe::Kind::streamed,
                          census_->slice_entries);
    int prepared = 0;
    for (Index piece = 0; piece < dots.kept.pieces; ++piece) {
      prepared = prepare(kept, piece);
    }
    kernel("sort by rank", sent(census_->dots) *
                               (cost::kAddress + sorting(bits_below(ranks()),
                                                         key_width(ranks(), dots.rank_shift), 1)));
    int arrival = 0;
    for (Index piece = 0; piece < dots.kept.pieces; ++piece) {
      arrival = transfer(kept, piece, prepared);
    }
    exchange_counts();
    shuffle("keys", census_->dots, sent_key_width(dots.rank_shift));
    shuffle("slots", census_->dots, kOffsetBytes);
    for (Index piece = 0; piece < dots.kept.pieces; ++piece) {
      take(kept, arrival);
    }
    prepared = prepare(streamed, 0);
    kernel("sort by tile", 2 * cost::kHostWait + received(census_->dots) *
                                                     sorting(dots.rank_shift - dots.tile_shift,
                                                             sent_key_width(dots.rank_shift), 1));
    arrival = transfer(streamed, 0, prepared);

    const Index slots = streamed.pointer_offsets().back() + kept.pointer_offsets().back();
    for (Index piece = 0; piece < dots.streamed.pieces; ++piece) {
      const DotWork& work = census_->work[rank() * dots.streamed.pieces + piece];
      const bool has_next = piece + 1 < dots.streamed.pieces;
      take(streamed, arrival);
      if (has_next) {
        prepare(streamed, piece + 1);
      }
      // The model adds the first tile's launches itself, as the time of a tiny step.
      const Index more_tiles = dots.kept.pieces - (piece == 0 ? 1 : 0);
      const int classified = kernel(
          "classify",
          cost::classify(work, bits_below(slots)) + static_cast<double>(more_tiles) * cost::kTile,
          static_cast<double>(dots.kept.pieces * slots * kOffsetBytes));
      kernel("dot products", cost::dot_products(work, job_->step));
      if (has_next) {
        arrival = transfer(streamed, piece + 1, classified);
      }
    }
  }

  void return_results() {
    for (const auto& [name, width] : {std::pair{"results", kValueBytes}, {"absences", 1}}) {
      kernel("undo the sort by tile", received(census_->dots) * cost::kPermute);
      shuffle(name, reversed(census_->dots), width);
      kernel("undo the sort by rank", sent(census_->dots) * cost::kPermute);
    }
  }

  const CensusJob* job_;
  const Census* census_;
  const GridPlan* plan_;
  bool is_graph_;
  comm::Schedule schedule_;
  std::vector<int> awaited_;  ///< The exchanges for which the next kernel or collective waits.
};

int busiest_rank(const CensusJob& job, const Census& census) {
  std::vector<double> work(job.ranks());
  for (Index slice = 0; slice < census.work.size(); ++slice) {
    work[slice / census.plan.slices()] += cost::dot_products(census.work[slice], job.step);
  }
  return static_cast<int>(std::ranges::max_element(work) - work.begin());
}

}  // namespace

comm::DryRun dry_run(const CensusJob& job, std::span<const int> listed) {
  const bool is_counted = job.scale <= kMaxCountedScale && job.ranks() <= kMaxCountedRanks;
  const Census census = is_counted ? count_census(job) : estimate_census(job);
  const comm::Schedule alone = RankPlanner(job, census, 0).alone();
  comm::DryRun run;
  for (const comm::Operation& operation : alone.operations) {
    run.serial_work += operation.work;
  }
  if (job.ranks() == 1) {
    run.schedules = {alone};
    return run;
  }
  if (!census.size.is_dense() || !grid_moves_less(census.plan.grid, census.locality)) {
    throw InputError(fmt::format(
        "a graph of scale {} is too small for a grid of {} ranks, which is all that a dry run "
        "plans; give a larger --scale",
        job.scale, job.ranks()));
  }
  std::vector<int> ranks(listed.begin(), listed.end());
  if (const int busiest = busiest_rank(job, census); std::ranges::count(ranks, busiest) == 0) {
    ranks.push_back(busiest);
  }
  for (const int rank : ranks) {
    run.schedules.push_back(RankPlanner(job, census, rank).on_grid());
  }
  return run;
}

}  // namespace lockstep::sparse
