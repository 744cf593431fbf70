/// Tests the plans of an evaluation for many more ranks than the suite runs on.
#include <map>
#include <numeric>

#include "potts/plan/costs.hpp"
#include "support/catch.hpp"

namespace lockstep::test {
namespace {

using potts::Exchange;
using potts::Plan;

/// Returns the plans of all ranks.
std::vector<Plan> plans_of(const potts::ProblemShape& shape, const potts::Pipeline& pipeline,
                           int ranks) {
  std::vector<Plan> plans;
  plans.reserve(ranks);
  for (int rank = 0; rank < ranks; ++rank) {
    plans.emplace_back(potts::Blocking(shape, pipeline, rank, ranks));
  }
  return plans;
}

/// Checks that each message has the same size at both ends, and returns the couplings' bytes.
std::size_t check_messages_match(const std::vector<Plan>& plans) {
  using Messages = std::map<std::tuple<std::size_t, int, int>, std::size_t>;
  Messages sent;
  Messages received;
  std::size_t couplings = 0;
  for (const Plan& plan : plans) {
    for (std::size_t k = 0; k < plan.exchanges.size(); ++k) {
      for (const comm::Message& message : plan.exchanges[k].sent) {
        sent[{k, plan.blocking.rank, message.peer}] = message.bytes;
        couplings += plan.exchanges[k].kind == Exchange::Kind::couplings ? message.bytes : 0;
      }
      for (const comm::Message& message : plan.exchanges[k].received) {
        received[{k, message.peer, plan.blocking.rank}] = message.bytes;
      }
    }
  }
  CHECK((sent == received));
  CHECK(std::ranges::all_of(plans, [&](const Plan& plan) {
    return std::ranges::equal(plan.tasks, plans[0].tasks, {}, &potts::Task::kind,
                              &potts::Task::kind);
  }));
  return couplings;
}

TEST_CASE("any ranks agree on their messages, and each pair between ranks travels once",
          "[potts]") {
  for (const int ranks : {2, 5, 16, 37}) {
    for (const int length : {1, 6, 37, 150}) {
      for (const potts::Pipeline& pipeline :
           {potts::Pipeline{}, {1, 2, 2, 3, 2}, {.group_ranks = 2, .first_panel = 1}}) {
        CAPTURE(ranks, length, pipeline.group_ranks, pipeline.first_panel);
        const std::vector<Plan> plans = plans_of({length, 5, 700, true}, pipeline, ranks);
        int between = length * length;
        for (const Plan& plan : plans) {
          between -= plan.blocking.partition.own.size() * plan.blocking.partition.own.size();
        }
        CHECK(check_messages_match(plans) == sizeof(float) * 25 * between / 2);
      }
    }
  }
}

TEST_CASE("ranks beyond the columns share the sequences, and none is idle", "[potts]") {
  constexpr int kDepth = 60'000;
  for (const bool on_gpu : {false, true}) {
    for (const auto& [length, ranks] : {std::pair{1, 7}, {12, 13}, {5, 64}, {30, 101}}) {
      CAPTURE(on_gpu, length, ranks);
      const potts::ProblemShape shape{length, 21, kDepth, on_gpu};
      std::vector<std::int64_t> sites;
      for (const Plan& plan : plans_of(shape, choose_pipeline(shape, {ranks, 8}), ranks)) {
        const potts::Blocking& blocking = plan.blocking;
        sites.push_back(0);
        for (int p = 0; p < blocking.panels(); ++p) {
          sites.back() += std::int64_t{blocking.group_panel(p, blocking.rank).size()} *
                          blocking.sequences_of(blocking.rank).size();
        }
      }
      CHECK(std::ranges::min(sites) > 0);
      CHECK(std::reduce(sites.begin(), sites.end()) == std::int64_t{length} * kDepth);
    }
  }
}

TEST_CASE("a deep alignment's groups of ranks stay within nodes", "[potts]") {
  const potts::ProblemShape shape{300, 21, 200'000, true};
  for (const int node_ranks : {4, 6, 8}) {
    const int group_ranks = choose_pipeline(shape, {48 * node_ranks, node_ranks}).group_ranks;
    CAPTURE(node_ranks, group_ranks);
    CHECK(group_ranks > 1);
    CHECK(node_ranks % group_ranks == 0);
  }
}

TEST_CASE("a product splits the tiles of a nearly empty last wave, and no others", "[potts]") {
  using potts::tiles::Waves;
  constexpr potts::tiles::Resources kRoom{potts::tiles::kMaxSplitTiles};
  const Waves split = Waves::best(155, 1000, 132, kRoom);
  CHECK(split.whole == 132);
  CHECK(split.duration(132) > 1000 * 155 / 132.0);
  CHECK(split.duration(132) < 1250);
  CHECK(Waves::best(264, 1000, 132, kRoom).split_tiles() == 0);
  CHECK(Waves::best(155, 1000, 132, {.split_tiles = 22}).split_tiles() == 0);
}

}  // namespace
}  // namespace lockstep::test
