/// Other programs' files, against GraphBLAS's answers.
#include "lockstep/error.hpp"
#include "lockstep/sparse/files.hpp"
#include "sparse/bridge.hpp"
#include "support/catch.hpp"

namespace lockstep::test {
namespace {

using sparse::BuiltIn;

std::string data_path(const std::string& name) {
  return environment("LOCKSTEP_TEST_DATA") + "/sparse/" + name;
}

/// The graph's measures by the table's names, and the digest of all their details.
std::pair<std::map<std::string, double>, reduce::Digest> measure(const comm::Context& context,
                                                                 const std::string& path,
                                                                 const sparse::Sharing& sharing) {
  const sparse::Graph graph = sparse::read_graph(context, path).graph;
  const sparse::Degrees degrees = graph.degrees();
  const sparse::Clustering found = clustering(graph, sharing);
  const sparse::Matrix similarities = jaccard(graph, sharing);
  const sparse::Truss largest = truss(graph, {.sharing = sharing});
  std::map<std::string, std::uint64_t> counts{{"n", graph.vertex_count()},
                                              {"self_loops", graph.loops()},
                                              {"vertices_with_edges", degrees.values.entry_count()},
                                              {"edges", graph.edge_count()},
                                              {"max_degree", degrees.max},
                                              {"triangles", count_triangles(graph, sharing).count},
                                              {"kmax", largest.k},
                                              {"kmax_edges", largest.supports.entry_count()}};
  reduce::Digest digest =
      found.coefficients.digest() + similarities.digest() + largest.supports.digest();
  for (const int k : {3, 4, 5}) {
    const sparse::Matrix supports = truss(graph, {k, sharing}).supports;
    counts[std::string("truss").append(std::to_string(k))] = supports.entry_count();
    digest = digest + supports.digest();
  }
  std::map<std::string, double> measures(counts.begin(), counts.end());
  measures.insert({{"avg_clustering", found.average},
                   {"transitivity", found.transitivity},
                   {"jaccard_sum", similarities.sum()}});
  return {measures, digest};
}

TEST_CASE("other programs' graphs give their expected measures", "[.data][sparse-data]") {
  const auto rows = read_table(data_path("expected.tsv"));
  if (rows.empty()) {
    skip("no reference data in " + data_path(""));
    return;
  }
  const comm::Context lone(world().ranks().split(world().ranks().rank()),
                           {.backend = comm::BackendChoice::cpu, .threads = 1});
  for (const auto& row : rows) {
    const std::string path = data_path(row.at("file"));
    CAPTURE(path);
    if (row.at("edges") == "NA") {
      check_mentions(message_of<InputError>([&] { sparse::read_graph(world(), path); }),
                     "must be square");
      CHECK(sparse::read_matrix(world(), path).matrix.entry_count() ==
            std::stoul(row.at("entries_expanded")));
      continue;
    }
    const reduce::Digest on_one = {std::stoul(world().ranks().ask_root(
        [&] { return std::to_string(measure(lone, path, kReplicated).second.value); }))};
    for (const sparse::Sharing& sharing : {kReplicated, in_batches(60000)}) {
      const auto [measures, digest] = measure(world(), path, sharing);
      CHECK(digest == on_one);
      for (const auto& [name, found] : measures) {
        CAPTURE(name);
        if (name == "n" && row.at("file").starts_with("snap_")) {
          // The table counts up to the highest id. In these files, every id has an edge.
          CHECK(found == std::stod(row.at("vertices_with_edges")));
          continue;
        }
        check_near(found, std::stod(row.at(name)), 1e-11 * found);  // The table has 12 digits.
      }
    }
  }
}

TEST_CASE("other programs' matrices give their expected products", "[.data][sparse-data]") {
  const auto rows = read_table(data_path("expected_product.tsv"));
  if (rows.empty()) {
    skip("no reference data in " + data_path(""));
    return;
  }
  const std::map<std::string, BuiltIn> semirings{{"plus_times", BuiltIn::plus_times},
                                                 {"min_plus", BuiltIn::min_plus},
                                                 {"plus_pair", BuiltIn::plus_pair},
                                                 {"max_min", BuiltIn::max_min}};
  const comm::Context lone(world().ranks().split(world().ranks().rank()),
                           {.backend = comm::BackendChoice::cpu, .threads = 1});
  for (const auto& row : rows) {
    CAPTURE(row.at("file"), row.at("semiring"), row.at("mask"));
    const auto product = [&](const sparse::Matrix& a, const sparse::Sharing& sharing) {
      const auto kind =
          row.at("mask") == "valued" ? sparse::MaskKind::valued : sparse::MaskKind::structural;
      return multiply(a, a, a, semirings.at(row.at("semiring")),
                      {.mask_kind = kind, .sharing = sharing})
          .matrix;
    };
    const sparse::Matrix a = sparse::read_matrix(world(), data_path(row.at("file"))).matrix;
    const sparse::Matrix c = product(a, kReplicated);
    CHECK(a.entry_count() == std::stoul(row.at("nnz_A")));
    CHECK(c.entry_count() == std::stoul(row.at("nnz_C")));
    CHECK(product(a, in_batches(a.entry_count() / 3)).digest() == c.digest());
    CHECK(product(sparse::read_matrix(lone, data_path(row.at("file"))).matrix, {}).digest() ==
          c.digest());

    long double magnitude = 0;
    long double weighted = 0;
    for (const auto& [i, j, value] : all_entries(c)) {
      magnitude += std::abs(value);
      weighted += static_cast<long double>(i + 1) * value;
    }
    const double tolerance = 1e-12 * std::stod(row.at("sum_abs"));
    check_near(c.sum(), std::stod(row.at("sum")), tolerance);
    check_near(static_cast<double>(magnitude), std::stod(row.at("sum_abs")), tolerance);
    check_near(static_cast<double>(weighted), std::stod(row.at("row_weighted")), tolerance);
  }
}

}  // namespace
}  // namespace lockstep::test
