/// Chooses a pipeline, by estimating the busiest rank's time under each of a few candidates. The
/// estimate uses fixed rates, so all ranks choose alike.
#include <algorithm>
#include <array>

#include "potts/plan/costs.hpp"

namespace lockstep::potts {
namespace {

/// Rates in bytes a microsecond, and times in microseconds.
struct Links {
  double within_node;
  double between_nodes;
  double memory;
  double latency;
  double launch;
};

constexpr Links kGpuLinks{300e3, 45e3, 3000e3, 5, 2};
constexpr Links kCpuLinks{5e3, 1e3, 10e3, 5, 2};

/// Returns the last of the ranks whose products are largest.
int busiest_rank(const Blocking& blocking) {
  const auto load = [&](int rank) {
    const Range group = blocking.group_of(rank);
    const std::int64_t columns =
        blocking.held_by(group.end - 1).end - blocking.held_by(group.begin).begin;
    return columns * blocking.sequences_of(rank).size();
  };
  int busiest = 0;
  for (int rank = 1; rank < blocking.ranks; ++rank) {
    busiest = load(rank) >= load(busiest) ? rank : busiest;
  }
  return busiest;
}

double link_time(const std::vector<comm::Transfer>& transfers, int rank,
                 const comm::Topology& topology, const Links& links) {
  double near = 0;
  double far = 0;
  for (const comm::Transfer& transfer : transfers) {
    (topology.share_node(rank, transfer.peer) ? near : far) += static_cast<double>(transfer.bytes);
  }
  return std::max(near / links.within_node, far / links.between_nodes);
}

/// Returns when a rank's streams end, if its peers keep pace with it.
double estimated_time(const comm::Schedule& schedule, const comm::Topology& topology,
                      const Links& links) {
  std::vector<double> ends;
  std::array<double, 2> streams{};
  for (const comm::Operation& operation : schedule.operations) {
    double& time = streams.at(operation.stream == exec::Stream::transfer ? 1 : 0);
    for (const int earlier : operation.after) {
      time = std::max(time, ends[earlier]);
    }
    if (operation.kind == comm::Operation::Kind::exchange) {
      time +=
          links.latency + std::max(link_time(operation.sent, schedule.rank, topology, links),
                                   link_time(operation.received, schedule.rank, topology, links));
    } else if (const double busy = operation.work + operation.copied_bytes / links.memory;
               busy > 0) {
      time += links.launch + busy;
    }
    ends.push_back(time);
  }
  return std::ranges::max(streams);
}

/// Keeps the quickest of the pipelines that it is shown.
class Contest {
 public:
  Contest(const ProblemShape& shape, const comm::Topology& topology, const Pipeline& first)
      : shape_(shape), topology_(&topology), best_(first), least_(time_of(first)) {}

  [[nodiscard]] const Pipeline& best() const { return best_; }

  void enter(const Pipeline& pipeline) {
    if (const double time = time_of(pipeline); time < least_) {
      least_ = time;
      best_ = pipeline;
    }
  }

 private:
  [[nodiscard]] double time_of(const Pipeline& pipeline) const {
    const int ranks = topology_->ranks();
    const int rank = busiest_rank({shape_, pipeline, 0, ranks});
    return estimated_time(schedule_of(Plan({shape_, pipeline, rank, ranks})), *topology_,
                          shape_.on_gpu ? kGpuLinks : kCpuLinks);
  }

  ProblemShape shape_;
  const comm::Topology* topology_;
  Pipeline best_;
  double least_;
};

/// Tries pieces and narrow first panels, for ranks that form no groups. The two ends of an
/// evaluation hardly affect each other, so they are chosen in turn.
void try_overlaps(Contest& contest, const Blocking& plain) {
  constexpr int kMaxPieces = 4;
  constexpr int kWholeTiles = 8;  // So many columns of either alphabet fill whole tiles.
  const auto try_returns = [&](Pipeline pipeline) {
    for (pipeline.return_pieces = 0; pipeline.return_pieces <= kMaxPieces;
         ++pipeline.return_pieces) {
      contest.enter(pipeline);
    }
  };
  try_returns(contest.best());
  const int returns = contest.best().return_pieces;
  for (int pieces = 0; pieces <= kMaxPieces; ++pieces) {
    contest.enter({.fetch_pieces = pieces, .return_pieces = returns});
    for (int first = kWholeTiles; first < plain.panel && first <= 4 * kWholeTiles; first *= 2) {
      for (const int growth : {2, 3, 16}) {
        contest.enter({1, first, growth, pieces, returns});
      }
    }
  }
  try_returns(contest.best());
}

/// Returns some sizes from `fewest` on, whose groups lie within a node or consist of whole nodes.
std::vector<int> group_sizes(const comm::Topology& topology, int fewest) {
  constexpr int kCandidates = 8;
  const int block = topology.nodes() > 1 ? topology.block_size() : 1;
  std::vector<int> sizes;
  for (int size = fewest;
       size <= topology.ranks() && (sizes.empty() || size < fewest + kCandidates); ++size) {
    if (block % size == 0 || size % block == 0) {
      sizes.push_back(size);
    }
  }
  return sizes;
}

}  // namespace

Pipeline choose_pipeline(const ProblemShape& shape, const comm::Topology& topology) {
  constexpr int kManyPanels = 64;  // They hide nearly all of the transfers without further help.
  const int ranks = topology.ranks();
  if (ranks == 1) {
    return {};
  }
  const std::vector<int> sizes = group_sizes(topology, exec::ceil_div(ranks, shape.length));
  const Blocking plain(shape, {sizes.front()}, ranks - 1, ranks);
  if (plain.panels() >= kManyPanels) {
    return plain.pipeline;
  }
  Contest contest(shape, topology, plain.pipeline);
  if (!plain.has_groups() && shape.on_gpu) {
    try_overlaps(contest, plain);
  }
  for (const int size : std::span(sizes).subspan(1)) {
    contest.enter({size});
  }
  return contest.best();
}

Plan plan_for(const ProblemShape& shape, const comm::Topology& topology, int rank) {
  return Plan({shape, choose_pipeline(shape, topology), rank, topology.ranks()});
}

comm::DryRun dry_run(const ProblemShape& shape, const comm::Topology& topology,
                     std::span<const int> listed) {
  const Pipeline pipeline = choose_pipeline(shape, topology);
  std::vector<int> ranks(listed.begin(), listed.end());
  if (const int busiest = busiest_rank({shape, pipeline, 0, topology.ranks()});
      std::ranges::find(ranks, busiest) == ranks.end()) {
    ranks.push_back(busiest);
  }
  comm::DryRun run;
  for (const int rank : ranks) {
    run.schedules.push_back(schedule_of(Plan({shape, pipeline, rank, topology.ranks()})));
  }
  for (const comm::Operation& operation : schedule_of(Plan({shape, {}, 0, 1})).operations) {
    run.serial_work += operation.work;
  }
  return run;
}

}  // namespace lockstep::potts
