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
        schedule_{.rank = rank},
        stripes_{{*plan_, *job.topology, rank, kStreamed, census.slice_entries},
                 {*plan_, *job.topology, rank, kKept, census.slice_entries}},
        arrivals_(plan_->arrivals()) {}

  /// The whole step on a single rank, which uses no grid.
  comm::Schedule alone() && {
    const auto entries = static_cast<double>(census_->size.entries);
    kernel("expand", entries * cost::kExpand);
    if (is_graph_) {
      kernel("orient", entries * (cost::kCountInTable + cost::kOrient));
      kernel("sort by column", entries * (cost::sort(job_->scale) + cost::kCompress));
    }
    kernel("classify", cost::classify(census_->alone, job_->scale + 1));
    kernel("dot products", cost::dot_products(census_->alone, *job_));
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
      const PairCounts& counters = census_->vertices;
      const double unique = cost::sort(job_->scale) + cost::kUnique;
      kernel("count ends", own * (cost::kPlace + unique + cost::kCountInTable));
      exchange_counts();
      shuffle("vertices", counters, kOffsetBytes);
      kernel("find counters", received(counters) * unique);
      shuffle("counters", counters, kOffsetBytes);
      kernel("sum counters",
             received(counters) * (cost::kCountInTable + cost::gather(bits_below(ranks()))));
      shuffle("degrees", reversed(counters), kOffsetBytes);
      kernel("columns' degrees", own * cost::kPass);
    }
    kernel("orient", own * cost::kOrient);
  }

  void deal(double own) {
    const int shift = bits_below(plan_->part_columns(plan_->a_bins));
    const double by_owner =
        cost::kPlace + cost::sort(bits_below(ranks()), key_width(ranks(), shift));
    const PairCounts& entries = census_->entries;
    const PairCounts& keys = is_graph_ ? entries : census_->vertices;
    kernel("weigh bins", cost::kHostWait);
    collective("weights", plan_->a_bins.count * sizeof(Word));
    kernel("sort by owner",
           cost::kDealBins + sent(keys) * by_owner + (is_graph_ ? 0 : own * cost::kSelectColumns));
    exchange_counts();
    shuffle("columns", keys, sent_key_width(shift));
    if (is_graph_) {
      shuffle("rows", entries, kOffsetBytes);
    } else {
      exchange_counts();
      shuffle("lengths", keys, kOffsetBytes);
      shuffle("rows", entries, kOffsetBytes);
      shuffle("values", entries, kValueBytes);
    }
    kernel("sort by column",
           2 * cost::kHostWait + received(entries) * (is_graph_ ? cost::sort(shift) + cost::kPass
                                                                : cost::kSelectColumns));
    collective("slices", census_->slice_entries.size() * sizeof(Index));
  }

  [[nodiscard]] int value_bytes() const { return is_graph_ ? 0 : kValueBytes; }
  [[nodiscard]] bool has_incoming() const { return taken_ < arrivals_.size(); }

  /// These three follow `Stripes`.
  void prepare() {
    if (has_incoming()) {
      const auto [begin, end] =
          stripes_[arrivals_[taken_].stripe].own_entries(arrivals_[taken_].piece);
      kernel("own slice", cost::kHostWait,
             2 * static_cast<double>((end - begin) * (kOffsetBytes + value_bytes())));
    }
  }
  /// The exchanges can begin after the given kernel. The CPU has no streams, so there they follow
  /// the last.
  void transfer(int after) {
    if (has_incoming() && last_hop_ < 0) {
      const Arrival& next = arrivals_[taken_];
      after = job_->backend == exec::Backend::cuda ? after : last();
      for (const PieceHop& hop :
           stripes_[next.stripe].hops(next.piece, kOffsetBytes, value_bytes())) {
        last_hop_ = schedule_.add_exchange("piece", hop.sent, hop.received, {after});
      }
    }
  }
  void take() {
    awaited_.push_back(std::exchange(last_hop_, -1));
    kernel("pointers", cost::kHostWait, 2 * pointer_bytes(arrivals_[taken_++].stripe));
    prepare();
  }
  [[nodiscard]] double pointer_bytes(StripeKind kind) const {
    return static_cast<double>(stripes_[kind].pointer_offsets().back() * kOffsetBytes);
  }

  /// The cost for each dot product of `sort_dots`, by so many bits.
  [[nodiscard]] double sorting(int bits, int width) const {
    return cost::sort(bits, width) + (is_graph_ ? 0 : cost::kPass + cost::gather(bits));
  }

  void compute() {
    const DotAddressing& dots = plan_->dots;
    prepare();
    int prepared = last();
    kernel("sort by rank",
           sent(census_->dots) * (2 * cost::kPlace + sorting(bits_below(ranks()),
                                                             key_width(ranks(), dots.rank_shift))));
    transfer(prepared);
    exchange_counts();
    shuffle("keys", census_->dots, sent_key_width(dots.rank_shift));
    shuffle("slots", census_->dots, kOffsetBytes);
    take();
    prepared = last();
    kernel("sort by tile", 2 * cost::kHostWait +
                               received(census_->dots) * sorting(bits_below(dots.tiles()),
                                                                 sent_key_width(dots.rank_shift)));
    transfer(prepared);

    const double counters = pointer_bytes(kStreamed) + pointer_bytes(kKept);
    const int slot_bits = bits_below(static_cast<Index>(counters) / kOffsetBytes);
    for (Index tile = 0; tile < dots.tiles(); ++tile) {
      if (has_incoming() && arrivals_[taken_].first_tile <= tile) {
        take();
      }
      // The model adds the first tile's launches itself, as the time of a tiny step.
      const DotWork& work = census_->work[rank() * dots.tiles() + tile];
      const int classified = kernel(
          "classify", cost::classify(work, slot_bits) + (tile > 0 ? cost::kTile : 0), counters);
      kernel("dot products", cost::dot_products(work, *job_));
      transfer(classified);
    }
  }

  /// A column's dot products go to as many ranks as the grid has rows.
  void return_results() {
    for (const auto& [name, width] : {std::pair{"results", kValueBytes}, {"absences", 1}}) {
      kernel("undo the sort by tile",
             received(census_->dots) * cost::scatter(bits_below(plan_->slices())));
      shuffle(name, reversed(census_->dots), width);
      kernel("undo the sort by rank",
             sent(census_->dots) * cost::scatter(bits_below(plan_->grid.rows())));
    }
  }

  const CensusJob* job_;
  const Census* census_;
  const GridPlan* plan_;
  bool is_graph_;
  comm::Schedule schedule_;
  std::vector<int> awaited_;  ///< The exchanges for which the next kernel or collective waits.
  std::vector<Stripe> stripes_;
  std::vector<Arrival> arrivals_;
  Index taken_ = 0;
  int last_hop_ = -1;  ///< The last exchange of the piece that is on its way, if one is.
};

int busiest_rank(const CensusJob& job, const Census& census) {
  std::vector<double> work(job.ranks());
  for (Index tile = 0; tile < census.work.size(); ++tile) {
    work[tile / census.plan.dots.tiles()] += cost::dot_products(census.work[tile], job);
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
