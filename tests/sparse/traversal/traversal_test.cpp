/// The traversals against serial answers from their definitions, and against closed forms.
#include "lockstep/sparse/traversal.hpp"

#include <cmath>
#include <random>

#include "lockstep/sparse/graph.hpp"
#include "sparse/bridge.hpp"
#include "support/catch.hpp"

namespace lockstep::test {
namespace {

using plain::Id;
using sparse::PartitionedGraph;
using ByVertex = std::map<Id, double>;

ByVertex by_vertex(const sparse::Vector& x) { return to_plain(x.column())[0]; }

/// A matrix's edges, without loops, and for an undirected graph with their mirror images.
plain::Matrix arcs_of(const plain::Matrix& matrix, bool directed) {
  const plain::Matrix edges = plain::filtered(matrix, [](Id i, Id j, double) { return i != j; });
  return directed ? edges : plain::united(edges, plain::transposed(edges), [](double x, double y) {
    return std::fmin(x, y);
  });
}

/// Relaxes every edge until no distance falls.
ByVertex plain_distances(const plain::Matrix& arcs, Id source) {
  ByVertex distances{{source, 0}};
  for (bool has_changed = true; std::exchange(has_changed, false);) {
    for (const auto& [v, sources] : arcs) {
      for (const auto& [u, length] : sources) {
        if (distances.contains(u) &&
            (!distances.contains(v) || distances[u] + length < distances[v])) {
          distances[v] = distances[u] + length;
          has_changed = true;
        }
      }
    }
  }
  return distances;
}

plain::Matrix unit_lengths(const plain::Matrix& arcs) {
  return plain::mapped(arcs, [](double) { return 1.0; });
}

/// Two vertices share a component if each reaches the other.
ByVertex plain_components(const plain::Matrix& arcs, const std::vector<Id>& vertices) {
  ByVertex labels;
  double count = 0;
  for (const Id v : vertices) {
    if (!labels.contains(v)) {
      const ByVertex backward = plain_distances(plain::transposed(unit_lengths(arcs)), v);
      for (const auto& [u, distance] : plain_distances(unit_lengths(arcs), v)) {
        if (backward.contains(u)) {
          labels[u] = count;
        }
      }
      ++count;
    }
  }
  return labels;
}

/// The summed error of PageRank's defining equation.
double pagerank_residual(const plain::Matrix& arcs, const ByVertex& ranks, double damping) {
  const plain::Matrix leaving = plain::transposed(arcs);
  const auto count = static_cast<double>(ranks.size());
  double dangling = 0;
  ByVertex inflows;
  for (const auto& [u, rank] : ranks) {
    const ByVertex weights = leaving.contains(u) ? leaving.at(u) : ByVertex();
    double total = 0;
    for (const auto& [v, weight] : weights) {
      total += weight;
    }
    dangling += total == 0 ? rank : 0;
    for (const auto& [v, weight] : weights) {
      inflows[v] += total == 0 ? 0 : rank * weight / total;
    }
  }
  double residual = 0;
  for (const auto& [v, rank] : ranks) {
    residual += std::abs((1 - damping) / count + damping * (inflows[v] + dangling / count) - rank);
  }
  return residual;
}

void check_path(const plain::Matrix& arcs, const sparse::ShortestPaths& found, Id source,
                Id target) {
  REQUIRE(!found.path.empty());
  CHECK((found.path.front() == source && found.path.back() == target));
  double length = 0;
  for (std::size_t i = 1; i < found.path.size(); ++i) {
    length += arcs.at(found.path[i]).at(found.path[i - 1]);
  }
  CHECK(length == found.path_length);
  CHECK(length == by_vertex(found.distances).at(target));
}

TEST_CASE("traversals of random graphs match their definitions", "[sparse][exchange]") {
  std::mt19937_64 random(9);
  for (int trial = 0; trial < 12; ++trial) {
    const bool directed = trial % 2 == 0;
    const Id stride = trial % 3 == 0 ? (Id{1} << 36) + 1 : 1;
    const Id order = 2 + random() % 130;
    const plain::Matrix matrix = plain::mapped(
        plain::random_matrix({order, order, stride},
                             (0.6 + 0.25 * trial) / static_cast<double>(order), random),
        [](double x) { return std::abs(x); });
    std::vector<Id> vertices;
    plain::Matrix listed;
    for (Id v = 0; v < order; ++v) {
      listed[0][vertices.emplace_back(v * stride)] = 1;
    }
    const auto partitioned = [&](bool weighted) {
      return PartitionedGraph(
          to_device(matrix, {order * stride, order * stride}), {directed, weighted},
          stride > 1 ? std::optional(sparse::Vector(to_device(listed, {order * stride, 1})))
                     : std::nullopt);
    };
    const PartitionedGraph graph = partitioned(true);
    const plain::Matrix arcs = arcs_of(matrix, directed);
    const Id source = arcs.empty() ? 0 : arcs.rbegin()->second.begin()->first;
    CAPTURE(trial, order);
    CHECK(graph.vertex_count() == order);

    const ByVertex hops = plain_distances(unit_lengths(arcs), source);
    const sparse::BreadthFirst search = breadth_first_search(graph, source);
    CHECK(by_vertex(search.distances()) == hops);
    CHECK(search.reached == hops.size());
    const sparse::ShortestPaths paths = shortest_paths(graph, source, hops.rbegin()->first);
    CHECK(by_vertex(paths.distances) == plain_distances(arcs, source));
    check_path(arcs, paths, source, hops.rbegin()->first);
    const sparse::Components components = connected_components(graph);
    CHECK(by_vertex(components.labels) == plain_components(arcs, vertices));
    CHECK(reduce_all(components.sizes) == static_cast<double>(order));
    CHECK(pagerank_residual(arcs, by_vertex(pagerank(graph, {0.5, 1e-13}).values), 0.5) < 2e-13);
    CHECK(pagerank_residual(unit_lengths(arcs),
                            by_vertex(pagerank(partitioned(false), {0.5, 1e-13}).values),
                            0.5) < 2e-13);
  }
}

TEST_CASE("a search pushes, pulls and pushes again", "[sparse][exchange]") {
  const bool directed = GENERATE(false, true);
  // A tail of single vertices, a dense core, and another tail.
  std::mt19937_64 random(10);
  plain::Matrix matrix = plain::random_matrix({400, 400}, 0.03, random);
  for (Id v = 400; v < 406; ++v) {
    matrix[v == 405 ? 0 : v + 1][v] = 1;
    matrix[v + 10][v == 400 ? 7 : v + 9] = 1;
  }
  const PartitionedGraph graph(to_device(matrix, {420, 420}), {directed});
  const sparse::BreadthFirst found = breadth_first_search(graph, 400);
  CHECK(by_vertex(found.distances()) ==
        plain_distances(unit_lengths(arcs_of(matrix, directed)), 400));
  CHECK((found.pulled_levels > 0 && found.pulled_levels + 9 < found.levels.size()));
  CHECK(found.edges == graph.edge_count());
}

TEST_CASE("negative lengths are allowed, and a negative cycle is named", "[sparse]") {
  const auto paths = [](const plain::Matrix& by_source, bool directed = true) {
    return shortest_paths(
        PartitionedGraph(to_device(plain::transposed(by_source), {60, 60}), {directed, true}), 0);
  };
  const auto cycle = [&](const plain::Matrix& by_source, bool directed = true) {
    try {
      paths(by_source, directed);
    } catch (const sparse::NegativeCycle& error) {
      return error.vertices();
    }
    return std::vector<Id>();
  };
  // A cycle of length zero, a negative one that the source doesn't reach, and an infinite length.
  CHECK(by_vertex(paths({{0, {{1, 5}, {2, 2}, {9, INFINITY}}},
                         {1, {{2, -4}}},
                         {2, {{1, 4}}},
                         {7, {{8, -1}}},
                         {8, {{7, -1}, {8, -1}}}})
                      .distances) == ByVertex{{0, 0}, {1, 5}, {2, 1}});
  CHECK(cycle({{0, {{5, 1}}}, {5, {{3, 1}}}, {3, {{9, 1}}}, {9, {{5, -3}, {1, 0}}}}) ==
        std::vector<Id>{3, 9, 5});
  CHECK(cycle({{0, {{4, 1}}}, {4, {{4, -1}}}}) == std::vector<Id>{4});
  CHECK(cycle({{0, {{4, 1}}}, {4, {{6, -1}}}}, false) == std::vector<Id>{4, 6});
  plain::Matrix ring;
  for (Id v = 0; v < 50; ++v) {
    ring[v][(v + 1) % 50] = v == 20 ? -50 : 1;
  }
  CHECK(cycle(ring).size() == 50);
  check_mentions(message_of<InputError>([&] { paths({{0, {{1, NAN}}}}); }), "NaN");
}

TEST_CASE("a star's PageRank has its closed form, and its leaves are exactly equal", "[sparse]") {
  plain::Matrix star;
  for (Id leaf = 1; leaf < 600; ++leaf) {
    star[0][leaf] = 1;
  }
  const ByVertex ranks = by_vertex(pagerank(PartitionedGraph(to_device(star, {600, 600}))).values);
  check_near(ranks.at(0), (0.85 + 0.15 / 600) / 1.85, 1e-10);
  CHECK(ranks.at(1) == ranks.at(599));
}

TEST_CASE("PageRank's weights may be zero or huge, but neither negative nor infinite", "[sparse]") {
  const auto ranks = [](const plain::Matrix& by_source) {
    return by_vertex(
        pagerank(PartitionedGraph(to_device(plain::transposed(by_source), {3, 3}), {true, true}))
            .values);
  };
  CHECK(ranks({{0, {{1, 0x1p1023}, {2, 0x1.8p1023}}}, {1, {{2, -0.0}}}, {2, {{0, 0x1p-1070}}}}) ==
        ranks({{0, {{1, 2}, {2, 3}}}, {2, {{0, 1}}}}));
  check_mentions(message_of<InputError>([&] { ranks({{0, {{1, -1}}}}); }), "is negative");
  check_mentions(message_of<InputError>([&] { ranks({{0, {{1, INFINITY}}}}); }), "is infinite");
}

TEST_CASE("graphs without edges or vertices are traversed, and a missing source is refused",
          "[sparse]") {
  for (const Id order : {0, 3}) {
    const PartitionedGraph graph(to_device({}, {order, order}));
    CHECK(connected_components(graph).sizes.size() == order);
    check_near(reduce_all(pagerank(graph).values), order > 0 ? 1 : 0, 1e-15);
    check_mentions(message_of<InputError>([&] { breadth_first_search(graph, 3); }),
                   "index 3, is no vertex");
  }
  const PartitionedGraph bare(to_device({}, {3, 3}));
  CHECK(breadth_first_search(bare, 2).levels == std::vector<Id>{1});
  CHECK(by_vertex(shortest_paths(bare, 2, 1).distances) == ByVertex{{2, 0}});
  check_mentions(
      message_of<InputError>([] { PartitionedGraph(to_device({}, {Id{1} << 50, Id{1} << 50})); }),
      "vertices is too big");
}

/// The digests of the products and the traversals of one R-MAT graph with rounded values.
std::vector<std::uint64_t> general_digests(const comm::Context& context) {
  std::mt19937_64 random(11);
  const sparse::Matrix pattern =
      sparse::generate(context, {.scale = 8, .edge_factor = 6}).adjacency();
  const sparse::Matrix a = inside(
      to_device(plain::random_matrix({256, 256}, 0.7, random), {256, 256}, context), pattern);
  const sparse::Matrix dense =
      to_device(plain::random_matrix({8, 256}, 1, random), {8, 256}, context);
  std::vector<sparse::Matrix> results{
      multiply(a, a).matrix,
      multiply(a, a, a, sparse::BuiltIn::plus_times,
               {.complement = true, .into = a, .accumulate = sparse::Operator::plus})
          .matrix,
      multiply(dense, dense, a).matrix, multiply(sparse::SlicedMatrix(a), reduce_rows(a)).row()};
  for (const bool directed : {false, true}) {
    const PartitionedGraph graph(ewise_multiply(a, a), {directed, true});
    const Id hub = top_entries(reduce_rows(a, sparse::Reduction::count), 1)[0].index;
    results.insert(
        results.end(),
        {breadth_first_search(graph, hub).distances().row(),
         shortest_paths(graph, hub).distances.row(), connected_components(graph).labels.row(),
         pagerank(graph, {0.5, 1e-4}).values.row(),
         pagerank(PartitionedGraph(a, {directed}), {0.5, 1e-4}).values.row()});
  }
  std::vector<std::uint64_t> digests(results.size());
  std::ranges::transform(results, digests.begin(),
                         [](const sparse::Matrix& c) { return c.digest().value; });
  return digests;
}

TEST_CASE("products and traversals have one digest on each rank count, and on both back ends",
          "[.sparse-ranks]") {
  const comm::Communicator& ranks = world().ranks();
  const std::vector<std::uint64_t> expected = general_digests(comm::Context(
      ranks.split(ranks.rank()), {.backend = comm::BackendChoice::cpu, .threads = 1}));
  // The two groups of a split have n and all but n ranks.
  for (int first = 0; 2 * first <= ranks.size(); ++first) {
    CAPTURE(first);
    CHECK(general_digests(context_on(ranks.split(ranks.rank() < first ? 0 : 1))) == expected);
  }
}

}  // namespace
}  // namespace lockstep::test
