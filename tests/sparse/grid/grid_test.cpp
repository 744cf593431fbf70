/// Products on a grid of the suite's ranks: their results, their balance, their progress, and when
/// a grid is chosen.
#include <algorithm>
#include <random>
#include <utility>

#include "lockstep/sparse/graph.hpp"
#include "sparse/bridge.hpp"
#include "support/catch.hpp"

namespace lockstep::test {
namespace {

using plain::Id;

/// Whole values in skewed columns, whose ids are multiples of `stride`.
plain::Matrix skewed_matrix(unsigned seed, Id rows, Id columns, int count, Id stride) {
  std::mt19937_64 random(seed);
  plain::Matrix matrix;
  for (int e = 0; e < count; ++e) {
    const Id column = random() % (1 + random() % columns) * stride;
    const Id row = random() % rows * stride;
    matrix[column][row] = static_cast<double>(random() % 19) - 9;
  }
  return matrix;
}

TEST_CASE("a product on a grid matches the reference, for any nodes, batches and ids",
          "[sparse][kernels][exchange]") {
  constexpr std::array<std::tuple<int, Id, Id>, 4> kCases{
      {{1, 0, 1}, {2, 70, 1}, {3, 500, 1000}, {4, 0, Id{1} << 50}}};
  const int number = GENERATE(range(0, 4));
  const auto [node_ranks, batch, stride] = kCases.at(number);
  const comm::Context context = context_on(world().ranks().with_node_ranks(node_ranks));
  const plain::Matrix a = skewed_matrix(1, 200, 90, 2500, stride);
  const plain::Matrix b = skewed_matrix(2, 200, 300, 6000, stride);
  const plain::Matrix mask = skewed_matrix(3, 90, 300, 3000, stride);
  const auto [c, work] = multiply(to_device(a, {200 * stride, 90 * stride}, context),
                                  to_device(b, {200 * stride, 300 * stride}, context),
                                  to_device(mask, {90 * stride, 300 * stride}, context),
                                  sparse::BuiltIn::plus_times, {.sharing = on_grid(batch)});
  CHECK((to_plain(c) == plain::product(a, b, mask, std::plus<>(), std::multiplies<>())));
  CHECK(std::cmp_equal(work.grid_rows * work.grid_columns, context.ranks().size()));
  CHECK((batch == 0 || work.batches > 2));
}

TEST_CASE("a grid is even when the ids are in order of degree, and a mesh keeps its ranges",
          "[sparse]") {
  constexpr Id kSide = 40;
  constexpr Id kOrder = kSide * kSide;
  plain::Matrix mesh;
  plain::Matrix hubs_first;
  for (Id v = 0; v < kOrder; ++v) {
    if (v % kSide + 1 < kSide && v + kSide < kOrder) {
      mesh[v] = {{v + 1, 1}, {v + kSide, 1}, {v + kSide + 1, 1}};
    }
    for (Id u = 0; u < v && (u + 1) * (v + 1) < 4 * kOrder; ++u) {
      hubs_first[u][v] = 1;
    }
  }
  const auto workloads = [&](const plain::Matrix& edges) {
    const auto graph = sparse::Graph::from_matrix(to_device(edges, {kOrder, kOrder}));
    const sparse::Triangles triangles = count_triangles(graph);
    const sparse::Matrix a = graph.adjacency();
    const sparse::Product product =
        multiply(a, a, a, sparse::BuiltIn::plus_pair, {}, sparse::Type::int32);
    CHECK(6 * static_cast<double>(triangles.count) == product.matrix.sum());
    return std::array{triangles.workload, product.workload};
  };
  const bool is_shared = world().ranks().size() > 1;
  for (const sparse::Workload& work : workloads(mesh)) {
    CHECK((work.grid_rows == 0 && work.replicated != is_shared));
  }
  for (const sparse::Workload& work : workloads(hubs_first)) {
    CHECK((work.grid_rows > 0) == is_shared);
    CHECK(work.imbalance < 1.1);
  }
}

TEST_CASE("products count their batches, and a truss its removed edges", "[sparse]") {
  const sparse::Graph graph = sparse::generate(world(), {.scale = 8});
  std::vector<io::Progress> shown;
  const auto show = [&](const io::Progress& progress) { shown.push_back(progress); };
  for (const sparse::Sharing& sharing : {kReplicated, in_ranges(400), on_grid(400)}) {
    shown.clear();
    const Id batches = count_triangles(graph, sharing, show).workload.batches;
    REQUIRE(shown.size() == batches + 1);
    for (Id batch = 0; batch <= batches; ++batch) {
      CHECK((shown[batch].done == batch && shown[batch].total == batches));
    }
  }
  shown.clear();
  const sparse::Truss found = truss(graph, {.k = 8, .rounds = show});
  std::erase_if(shown,
                [](const io::Progress& progress) { return progress.unit != "edges removed"; });
  REQUIRE(shown.size() > 2);
  CHECK(std::ranges::is_sorted(shown, {}, &io::Progress::done));
  CHECK(shown.back().total - shown.back().done == found.supports.entry_count());
}

}  // namespace
}  // namespace lockstep::test
