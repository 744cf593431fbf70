/// Tests the routes of halo values, by playing all ranks of a job in one process.

#include <cstring>
#include <random>

#include "comm/direct/route_plan.hpp"
#include "support/catch.hpp"

namespace lockstep::test {
namespace {

constexpr int kLabelled = 2;  // The components of a site.
using Label = std::uint64_t;
using ShortLabel = std::uint32_t;
constexpr Label kLongMark = Label{1} << 40;

/// One rank, whose values are labels of their global positions. An update is a label without its
/// mark.
struct PlayedRank {
  PlayedRank(const comm::Decomposition& lattice, const comm::Reach& reach, bool maps_peers)
      : layout(lattice.layout(reach.depth)),
        field(static_cast<std::size_t>(layout.places) * kLabelled) {
    const comm::HaloFormats formats{{sizeof(Label), 1, kLabelled},
                                    comm::SiteFormat{sizeof(ShortLabel), 1, 1}};
    routes = plan_routes(plan_halo(lattice, reach, kLabelled), formats,
                         [&](int peer) { return way_to(lattice, formats, peer, maps_peers); });
    for (const std::vector<comm::StageRoutes>& part : routes.parts) {
      for (const comm::StageRoutes& stage : part) {
        stages.push_back(stage);
        outgoing.emplace_back(buffer_size(stage.sent));
      }
    }
    each_value([&](std::size_t value, Label label, bool is_owned) {
      field[value] = is_owned ? label : 0;
    });
  }

  /// Visits the box and the halo.
  template <class Visit>
  void each_value(const Visit& visit) const {
    exec::Region ring;
    std::ranges::transform(layout.last, ring.extent.begin(), [](int last) { return last + 1; });
    exec::visit_rows(ring, 0, exec::row_count(ring), [&](const comm::Coords& x) {
      comm::Coords global{};
      bool is_owned = true;
      for (int axis = 0; axis < comm::kAxes; ++axis) {
        const bool is_below = x[axis] >= layout.extent[axis] + layout.halo[axis];
        const int period = layout.global[axis];
        global[axis] =
            (layout.origin[axis] + x[axis] - (is_below ? ring.extent[axis] : 0) + 4 * period) %
            period;
        is_owned = is_owned && x[axis] < layout.extent[axis];
      }
      for (int component = 0; component < kLabelled; ++component) {
        visit(comm::value_index(layout.site(x), component, kLabelled),
              kLongMark + exec::position(global, layout.global) * kLabelled + component, is_owned);
      }
    });
  }

  comm::Layout layout;
  std::vector<Label> field;
  comm::RoutePlan routes;
  std::vector<comm::StageRoutes> stages;
  std::vector<std::vector<std::byte>> outgoing;
};

void store_to_destinations(std::vector<PlayedRank>& job, PlayedRank& rank) {
  for (const comm::RouteEnd& end : rank.routes.destinations) {
    const Label label = rank.field[end.value];
    const auto update = static_cast<ShortLabel>(label);
    if (end.way == comm::Way::stored) {
      job[end.holder].field.at(end.offset / sizeof(Label)) = label;
    } else if (end.way == comm::Way::values) {
      std::memcpy(&rank.outgoing[end.holder].at(end.offset), &label, sizeof label);
    } else {
      std::memcpy(&rank.outgoing[end.holder].at(end.offset), &update, sizeof update);
    }
  }
}

void receive_stage(std::vector<PlayedRank>& job, int rank, std::size_t s) {
  const comm::StageRoutes& stage = job[rank].stages[s];
  std::vector<std::byte> incoming(buffer_size(stage.received));
  for (const comm::Message& message : stage.received) {
    const std::vector<comm::Message>& theirs = job[message.peer].stages[s].sent;
    REQUIRE(std::ranges::count(theirs, rank, &comm::Message::peer) == 1);
    const comm::Message sent = *std::ranges::find(theirs, rank, &comm::Message::peer);
    REQUIRE(sent.bytes == message.bytes);
    std::memcpy(&incoming[message.offset], &job[message.peer].outgoing[s][sent.offset], sent.bytes);
  }
  for (const comm::IndexPair pair : stage.values) {
    std::memcpy(&job[rank].field[pair.to], &incoming.at(pair.from * sizeof(Label)), sizeof(Label));
  }
  for (const comm::IndexPair pair : stage.updates) {
    ShortLabel update = 0;
    std::memcpy(&update, &incoming.at(stage.updates_start + pair.from * sizeof update),
                sizeof update);
    job[rank].field[pair.to] = kLongMark + update;
  }
}

TEST_CASE("stores, messages and updates together fill every halo of any job", "[comm]") {
  std::mt19937 random(5);
  const auto below = [&](int bound) { return static_cast<int>(random() % bound); };
  for (int trial = 0; trial < 30; ++trial) {
    comm::Split split{.halo_everywhere = below(3) == 0, .overlap_sites = below(2) * 1000L};
    comm::Coords size{};
    for (int axis = 0; axis < comm::kAxes; ++axis) {
      split.grid[axis] = 1 + below(axis == 1 ? 3 : 2);
      size[axis] = split.grid[axis] + below(axis == comm::kTime ? 20 : 4);
    }
    const auto ranks = static_cast<int>(exec::volume(split.grid));
    const comm::Topology topology(ranks, 1 + below(6));
    comm::Reach reach{.depth = 1 + below(2)};
    if (below(2) == 0) {
      reach.parts = 2;
      reach.part_of = [](const comm::Coords& x, int component) { return (x[3] + component) % 2; };
    }
    const bool maps_peers = below(3) > 0;
    std::vector<PlayedRank> job;
    job.reserve(ranks);
    for (int rank = 0; rank < ranks; ++rank) {
      job.emplace_back(comm::Decomposition(size, split, topology, rank), reach, maps_peers);
    }
    for (PlayedRank& rank : job) {
      store_to_destinations(job, rank);
    }
    int wrong = 0;
    for (int rank = 0; rank < ranks; ++rank) {
      for (std::size_t stage = 0; stage < job[rank].stages.size(); ++stage) {
        receive_stage(job, rank, stage);
      }
      job[rank].each_value([&](std::size_t value, Label label, bool /*is_owned*/) {
        wrong += job[rank].field[value] == label ? 0 : 1;
      });
    }
    CAPTURE(trial, size, split.grid);
    CHECK(wrong == 0);
  }
}

TEST_CASE("a stage's stencil reaches only the stages beside it", "[comm]") {
  for (int slices = 1; slices < 70; ++slices) {
    for (const int depth : {1, 2}) {
      const comm::Split split{
          .halo_everywhere = true, .overlap_sites = 0, .remote_neighbours = slices % 3 > 0};
      const std::vector<comm::StagePlan> stages =
          comm::plan_halo({{1, 1, 1, slices}, split, 1, 0}, {.depth = depth}, 1).front();
      std::vector<int> stage_of(slices, -1);
      for (int s = 0; s < std::ssize(stages); ++s) {
        for (int slice = 0; slice < stages[s].region.extent[comm::kTime]; ++slice) {
          CHECK(std::exchange(stage_of.at(stages[s].region.time(slice)), s) == -1);
        }
      }
      int farthest = 0;
      for (int t = 0; t < slices; ++t) {
        farthest = std::max(farthest, std::abs(stage_of[t] - stage_of[(t + depth) % slices]));
      }
      CAPTURE(slices, depth);
      CHECK((farthest <= 1 && std::ranges::min(stage_of) == 0));
    }
  }
}

}  // namespace
}  // namespace lockstep::test
