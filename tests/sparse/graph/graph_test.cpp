/// The graph measures against a serial reference, and the R-MAT generator.
#include "lockstep/sparse/graph.hpp"

#include <numeric>
#include <random>
#include <utility>

#include "lockstep/error.hpp"
#include "sparse/bridge.hpp"
#include "support/catch.hpp"

namespace lockstep::test {
namespace {

using plain::Id;
using sparse::Graph;

Graph graph_on_device(const plain::Matrix& edges, Id order) {
  return Graph::from_matrix(to_device(edges, {order, order}));
}

/// A random graph with loops and with edges in both directions, mostly among the low ids.
plain::Matrix skewed_edges(unsigned seed, Id vertices, int count, Id stride) {
  std::mt19937_64 random(seed);
  const auto vertex = [&] { return random() % (1 + random() % vertices) * stride; };
  plain::Matrix edges;
  for (int e = 0; e < count; ++e) {
    const Id u = vertex();
    edges[u][vertex()] = 0;
  }
  return edges;
}

double total(const plain::Matrix& matrix) {
  double sum = 0;
  plain::mapped(matrix, [&](double x) { return sum += x; });
  return sum;
}

TEST_CASE("graph measures match the reference, in the given ids", "[sparse][kernels]") {
  const Id stride = GENERATE(Id{1}, Id{1} << 33);
  // If the first value were no temporary, Catch2 would keep only references to them all.
  const sparse::Sharing sharing =
      GENERATE(sparse::Sharing(kReplicated), in_ranges(700), on_grid(700));
  const plain::Matrix edges = skewed_edges(1, 150, 1500, stride);
  const plain::Graph plain = plain::graph_of(edges);
  const Graph graph = graph_on_device(edges, 150 * stride);
  const plain::Matrix corners = plain::vertex_triangles(plain);
  CHECK(3.0 * static_cast<double>(count_triangles(graph, sharing).count) == total(corners));

  plain::Matrix degrees;
  plain::Matrix coefficients;
  double pairs = 0;
  for (const auto& [v, neighbours] : plain) {
    const double degree = degrees[v][0] = static_cast<double>(neighbours.size());
    coefficients[v][0] = degree > 1 ? corners.at(v).at(0) / (degree * (degree - 1) / 2) : 0;
    pairs += degree * (degree - 1) / 2;
  }
  CHECK((to_plain(graph.degrees().values) == degrees));
  const sparse::Clustering found = clustering(graph, sharing);
  CHECK((to_plain(found.vertex_triangles) == corners &&
         to_plain(found.coefficients) == coefficients));
  check_near(found.average, total(coefficients) / static_cast<double>(plain.size()), 1e-14);
  CHECK(found.transitivity == total(corners) / pairs);

  plain::Matrix similarities = plain::supports(plain);
  for (auto& [u, column] : similarities) {
    for (auto& [v, shared] : column) {
      std::set<Id> either = plain.at(u);
      either.insert(plain.at(v).begin(), plain.at(v).end());
      shared /= static_cast<double>(either.size());
    }
  }
  CHECK((to_plain(jaccard(graph, sharing)) == similarities));

  const auto loops = std::ranges::count_if(
      edges, [](const auto& column) { return column.second.contains(column.first); });
  CHECK(graph.loops() == static_cast<Id>(loops));
  CHECK(static_cast<double>(graph.duplicates() + loops) + total(degrees) / 2 ==
        total(plain::mapped(edges, [](double) { return 1; })));
}

TEST_CASE("each truss matches the reference, and so does the largest", "[sparse][kernels]") {
  const unsigned seed = GENERATE(2U, 3U);
  const Id stride = seed == 2 ? 1 : Id{1} << 40;
  const sparse::Sharing sharing = seed == 2 ? on_grid(0) : in_ranges(900);
  const plain::Matrix edges = skewed_edges(seed, 50, 900, stride);
  const Graph graph = graph_on_device(edges, 50 * stride);
  const sparse::Truss largest = truss(graph, {.sharing = sharing});
  plain::Graph expected = plain::graph_of(edges);
  std::vector<std::uint64_t> profile;
  int k = 1;
  while (!expected.empty()) {
    expected = plain::truss(expected, ++k);
    CAPTURE(seed, k);
    const sparse::Truss found = std::cmp_equal(k, largest.k) ? largest : truss(graph, {k, sharing});
    CHECK((to_plain(found.supports) == plain::supports(expected)));
    profile.push_back(found.supports.entry_count());
  }
  CHECK(std::cmp_equal(k - 1, largest.k));
  profile.pop_back();
  CHECK(truss_profile(graph, sharing) == profile);
  check_mentions(message_of<InputError>([&] { truss(graph, {.k = 1}); }), "at least 2");
}

TEST_CASE("peeling runs along a chain for many rounds, and stops at a clique",
          "[sparse][exchange]") {
  // In the square of a path, each edge that goes takes the next one's second triangle with it.
  constexpr Id kClique = 30;
  constexpr Id kOrder = 36;
  plain::Matrix edges;
  for (Id v = 1; v < kOrder; ++v) {
    for (Id u = v < kClique ? 0 : v - 2; u < v; ++u) {
      edges[u][v] = 1;
    }
  }
  const sparse::Matrix left = truss(graph_on_device(edges, kOrder), {.k = 4}).supports;
  CHECK(left.entry_count() == kClique * (kClique - 1) / 2);
  CHECK(left.sum() == static_cast<double>(left.entry_count() * (kClique - 2)));
}

TEST_CASE("a graph with no edges, or only loops, has no triangles", "[sparse]") {
  for (const Graph& graph :
       {graph_on_device({}, 0), graph_on_device({{1, {{1, 1}}}, {4, {{4, 1}}}}, 5)}) {
    CHECK(graph.edge_count() + graph.degrees().max == 0);
    CHECK(count_triangles(graph).count + count_triangles(graph, on_grid(1)).count == 0);
    CHECK(truss(graph).k + truss_profile(graph).size() == 0);
    CHECK(truss(graph, {.k = 3}).supports.entry_count() + jaccard(graph).entry_count() == 0);
    CHECK(std::isnan(clustering(graph).average));
  }
  CHECK(truss(graph_on_device({{0, {{1, 1}}}}, 2)).k == 2);
  check_mentions(message_of<InputError>([] { Graph::from_matrix(to_device({}, {3, 4})); }),
                 "3 x 4");
}

TEST_CASE("an R-MAT graph is the same on any rank count, with the expected number of edges",
          "[sparse]") {
  const sparse::Rmat rmat{.scale = 11, .a = 0.55, .b = 0.25, .c = 0.1};
  const Graph graph = sparse::generate(world(), rmat);
  const comm::Context lone = alone();
  CHECK(graph.edges().digest() == sparse::generate(lone, rmat).edges().digest());
  CHECK(graph.edges().digest() !=
        sparse::generate(lone, {.scale = 11, .a = 0.55, .b = 0.25, .c = 0.1, .seed = 2})
            .edges()
            .digest());

  // Cells whose paths take each quadrant equally often have one chance, and b and c swap in the
  // mirror.
  const int n = rmat.scale;
  const auto factorial = [](int x) { return std::tgamma(x + 1); };
  double expected = 0;
  for (int a = 0; a <= n; ++a) {
    for (int b = 0; a + b <= n; ++b) {
      for (int c = b == 0 ? 1 : 0; a + b + c <= n; ++c) {
        const double chance =
            std::pow(rmat.a, a) * std::pow(0.1, n - a - b - c) *
            (std::pow(rmat.b, b) * std::pow(rmat.c, c) + std::pow(rmat.b, c) * std::pow(rmat.c, b));
        expected += factorial(n) / factorial(a) / factorial(b) / factorial(c) /
                    factorial(n - a - b - c) / 2 * (1 - std::pow(1 - chance, 16 << n));
      }
    }
  }
  check_near(static_cast<double>(graph.edge_count()), expected,
             4 * std::sqrt((16 << n) - expected));

  check_mentions(message_of<InputError>([] { sparse::generate(world(), {.a = 0.7}); }),
                 "add up to at most 1");
  check_mentions(message_of<InputError>([] { sparse::generate(world(), {.scale = 45}); }),
                 "too big");
}

TEST_CASE("work is shared evenly, and batches keep a rank's memory to its share", "[sparse]") {
  const auto peak = [](const comm::Context& context) {
    const sparse::Matrix a = sparse::generate(context, {.scale = 12}).adjacency();
    const sparse::Product product =
        multiply(a, a, a, sparse::BuiltIn::plus_pair, {.sharing = in_batches(20000)});
    CHECK(product.workload.imbalance < 1.02);
    return context.ranks().max(static_cast<double>(context.device().peak_bytes()));
  };
  CHECK(peak(context_on(world().ranks())) < 1.9 * peak(alone()) / world().ranks().size());
}

}  // namespace
}  // namespace lockstep::test
