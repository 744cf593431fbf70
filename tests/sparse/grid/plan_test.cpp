/// The grid's plan and its dry run, for more ranks than the suite runs on.
#include <algorithm>
#include <map>
#include <numeric>
#include <set>
#include <tuple>

#include "comm/transport/traffic.hpp"
#include "lockstep/error.hpp"
#include "sparse/dry_run/dry_run.hpp"
#include "support/catch.hpp"
#include "support/harness.hpp"

namespace lockstep::test {
namespace {

using exec::Index;
using sparse::GraphStep;

std::vector<comm::Topology> odd_topologies() {
  std::vector<int> in_turn(12);
  std::ranges::generate(in_turn, [rank = 0]() mutable { return rank++ % 3; });
  return {{1, 1}, {7, 2}, {9, 4}, {16, 1}, {16, 8}, {30, 4}, {64, 8}, comm::Topology(in_turn)};
}

/// Plays an all-gather along a line, in which each element names its owner. Returns how many
/// elements each rank receives from other nodes.
std::map<int, Index> check_all_gather(const comm::Topology& topology,
                                      const std::vector<int>& line) {
  std::vector<Index> sizes(line.size());
  std::ranges::transform(line, sizes.begin(), [](int rank) { return rank * 7 % 5; });
  std::map<int, std::vector<int>> arrays;
  std::map<int, std::array<sparse::Hop, 2>> hops;
  for (std::size_t n = 0; n < line.size(); ++n) {
    const sparse::AllGather gather(topology, line, line[n]);
    hops[line[n]] = gather.hops(sizes, 1);
    arrays[line[n]].assign(gather.offsets(sizes).back(), -1);
    std::fill_n(arrays[line[n]].begin(), sizes[n], line[n]);
  }
  std::map<int, Index> from_afar;
  for (const int hop : {0, 1}) {
    const auto before = arrays;
    for (const int rank : line) {
      for (const comm::Message& in : hops[rank].at(hop).received) {
        const std::vector<comm::Message>& sent = hops[in.peer].at(hop).sent;
        const auto out = std::ranges::find(sent, rank, &comm::Message::peer);
        REQUIRE((out != sent.end() && out->bytes == in.bytes));
        std::copy_n(&before.at(in.peer).at(out->offset), in.bytes,
                    &arrays[rank].at(hops[rank].at(hop).received_from + in.offset));
        from_afar[rank] += topology.share_node(rank, in.peer) ? 0 : in.bytes;
      }
    }
  }
  for (const int rank : line) {
    const std::vector<Index> offsets = sparse::AllGather(topology, line, rank).offsets(sizes);
    std::vector<int> expected(offsets.back());
    Index foreign = 0;
    Index entered = 0;
    for (std::size_t n = 0; n < line.size(); ++n) {
      std::fill_n(expected.data() + offsets[n], sizes[n], line[n]);
      const bool is_near = topology.share_node(rank, line[n]);
      foreign += is_near ? 0 : sizes[n];
      entered += is_near ? from_afar[line[n]] : 0;
    }
    CHECK((arrays[rank] == expected && entered == foreign));
  }
  return from_afar;
}

TEST_CASE("a stripe reaches its whole line, and each part enters a node once", "[sparse]") {
  for (const comm::Topology& topology : odd_topologies()) {
    CAPTURE(topology.ranks(), topology.nodes());
    const sparse::ProcessGrid grid(topology);
    CHECK(std::set(grid.ranks().begin(), grid.ranks().end()).size() == grid.size());
    for (const int rank : {0, topology.ranks() / 2, topology.ranks() - 1}) {
      check_all_gather(topology, grid.row_through(rank));
      check_all_gather(topology, grid.column_through(rank));
    }
  }
  // A node of 8 is a block of 4 x 2, whose four ranks in a column each take 7 of its other parts.
  const comm::Topology large(1024, 8);
  const sparse::ProcessGrid grid(large);
  CHECK((grid.rows() == 32 && grid.columns() == 32));
  for (const int rank : {0, 5, 1023}) {
    const sparse::AllGather gather(large, grid.column_through(rank), rank);
    CHECK(gather.hops(std::vector<Index>(32, 1), 1)[0].received.size() == 7);
  }
}

TEST_CASE("bins hold each id once, and fill evenly whatever the ids' stride", "[sparse]") {
  const sparse::Bins bins = sparse::Bins::for_ids(Index{1} << 62, 24);
  for (const Index stride : {Index{1}, Index{24}, Index{1} << 40}) {
    std::vector<int> filled(bins.count);
    Index misplaced = 0;
    for (Index id = 0; id < 24000 * stride; id += stride) {
      ++filled.at(bins.bin_of(id));
      misplaced += bins.id_at(bins.bin_of(id), bins.level_of(id)) != id ? 1 : 0;
    }
    CHECK((misplaced == 0 && std::ranges::max(filled) < 1150));
  }
}

TEST_CASE("stripes of any size are cut into pieces whose offsets have 31 bits", "[sparse]") {
  for (const int ranks : {13, 32, 1024}) {
    for (const Index batch : {Index{0}, Index{1}, Index{1} << 30}) {
      const sparse::OperandSize size{Index{1} << 30, ranks * (Index{3} << 29)};
      const sparse::GridPlan plan({ranks, 8}, exec::Backend::cuda, size, size, batch);
      CHECK(size.entries / plan.grid.rows() / plan.dots.streamed.pieces <= Index{1} << 30);
      CHECK(size.entries / plan.grid.columns() / plan.dots.kept.pieces <= Index{1} << 30);
    }
  }
}

/// The most bytes that a rank sends.
Index most_sent(const comm::DryRun& run) {
  Index most = 0;
  for (const comm::Schedule& schedule : run.schedules) {
    Index bytes = 0;
    for (const comm::Operation& operation : schedule.operations) {
      bytes += operation.collective_bytes;
      for (const comm::Transfer& transfer : operation.sent) {
        bytes += transfer.bytes;
      }
    }
    most = std::max(most, bytes);
  }
  return most;
}

TEST_CASE("a rank's bytes fall as one over the root of the rank count", "[sparse]") {
  const comm::Context lone = alone();
  for (const GraphStep step : {GraphStep::triangles, GraphStep::product}) {
    const auto bytes = [&](int ranks, int scale) {
      const comm::Topology topology(ranks, 8);
      const std::array listed{0, 1, ranks - 1};
      return static_cast<double>(
          most_sent(sparse::dry_run({&lone, &topology, exec::Backend::cuda, step, scale}, listed)));
    };
    CHECK(bytes(16, 13) < 0.65 * bytes(4, 13));
    CHECK(bytes(1024, 28) < 0.55 * bytes(256, 28));
    check_mentions(message_of<InputError>([&] { bytes(16, 2); }), "larger --scale");
  }
}

TEST_CASE("an estimated census is close to a counted one", "[sparse]") {
  const comm::Context lone = alone();
  const comm::Topology topology(32, 8);
  for (const GraphStep step : {GraphStep::triangles, GraphStep::product}) {
    const auto figures = [&](const sparse::Census& census) {
      std::vector<sparse::DotWork> of_ranks(topology.ranks());
      sparse::DotWork all;
      for (Index tile = 0; tile < census.work.size(); ++tile) {
        of_ranks[tile / census.plan.dots.tiles()] += census.work[tile];
        all += census.work[tile];
      }
      const auto sent = [&](const sparse::PairCounts& counts, int from) {
        double sum = 0;
        for (int pair = 0; pair < 8 * topology.ranks(); ++pair) {
          sum += static_cast<double>(counts(from + pair % 8, pair / 8));
        }
        return sum;
      };
      return std::array{census.alone.dots,
                        census.alone.lookups,
                        census.alone.bitmap_rows,
                        all.bitmaps,
                        all.bitmap_rows,
                        std::ranges::max(of_ranks, {}, &sparse::DotWork::lookups).lookups,
                        sent(census.vertices, 0),
                        sent(census.vertices, 24),
                        sent(census.entries, 8),
                        sent(census.dots, 8)};
    };
    const sparse::CensusJob job{&lone, &topology, exec::Backend::cuda, step, 15};
    const std::array counted = figures(sparse::count_census(job));
    const std::array estimated = figures(sparse::estimate_census(job));
    for (std::size_t n = 0; n < counted.size(); ++n) {
      CAPTURE(step, n);
      check_near(estimated.at(n) / counted.at(n), 1, n == 0 ? 0.005 : 0.08);
    }
  }
}

TEST_CASE("a dry run has the messages of a real count", "[sparse][exchange]") {
  constexpr int kScale = 11;
  const sparse::Graph graph = sparse::generate(world(), {.scale = kScale});
  const auto messages = [](const comm::Schedule& schedule) {
    std::vector<std::tuple<Index, std::vector<comm::Transfer>, std::vector<comm::Transfer>>> all;
    for (const comm::Operation& operation : schedule.operations) {
      // A lone rank's collectives send nothing.
      const bool is_summed = operation.collective_bytes > 0 && world().ranks().size() > 1;
      if (is_summed || operation.sent.size() + operation.received.size() > 0) {
        all.emplace_back(operation.collective_bytes, operation.sent, operation.received);
      }
    }
    return all;
  };
  const comm::Context lone = alone();
  const comm::DryRun planned =
      sparse::dry_run({&lone, &world().ranks().topology(), world().device().backend(),
                       GraphStep::triangles, kScale},
                      std::array{world().ranks().rank()});
  CHECK((messages(comm::measure_traffic(world(), [&] { count_triangles(graph); }).own) ==
         messages(planned.schedules.at(0))));
}

}  // namespace
}  // namespace lockstep::test
