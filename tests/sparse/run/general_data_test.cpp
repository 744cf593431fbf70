/// Unmasked products and traversals of other programs' files, against GraphBLAS and NetworkX.
#include <sstream>

#include "lockstep/sparse/tasks.hpp"
#include "sparse/bridge.hpp"
#include "support/catch.hpp"

namespace lockstep::test {
namespace {

/// The numbers of a cell, which commas and colons separate.
std::vector<double> numbers_in_cell(std::string cell) {
  std::ranges::replace(cell, ':', ',');
  std::istringstream stream(cell);
  std::vector<double> numbers;
  for (std::string word; std::getline(stream, word, ',');) {
    numbers.push_back(std::stod(word));
  }
  return numbers;
}

void check_square(const std::string& path, const std::string& semiring, const std::string& variant,
                  const std::vector<double>& expected) {
  const std::map<std::string, sparse::BuiltIn> semirings{
      {"plus_times", sparse::BuiltIn::plus_times},
      {"min_plus", sparse::BuiltIn::min_plus},
      {"plus_pair", sparse::BuiltIn::plus_pair},
      {"max_min", sparse::BuiltIn::max_min}};
  sparse::ProductTask task{path,           path, "", semirings.at(semiring), sparse::Type::fp64,
                           {.plain = true}};
  if (variant == "accumulate_min") {
    task.into = path;
    task.options.accumulate = sparse::Operator::min;
  } else if (variant != "mask none") {
    task.mask = path;
    task.options.complement = true;
    task.options.mask_kind =
        variant.ends_with("valued") ? sparse::MaskKind::valued : sparse::MaskKind::structural;
  }
  const sparse::Matrix c = run_multiply(world(), task).product.matrix;
  long double magnitude = 0;
  long double weighted = 0;
  for (const auto& [i, j, value] : all_entries(c)) {
    magnitude += std::abs(value);
    weighted += static_cast<long double>(i + 1) * value;
  }
  const double tolerance = 1e-12 * expected[2];
  CHECK(static_cast<double>(c.entry_count()) == expected[0]);
  check_near(c.sum(), expected[1], tolerance);
  check_near(static_cast<double>(magnitude), expected[2], tolerance);
  check_near(static_cast<double>(weighted), expected[3],
             tolerance * static_cast<double>(c.shape().rows));
}

/// A quantity of a graph, in the table's form.
std::vector<double> graph_quantity(const sparse::TraversalTask& task, const std::string& quantity) {
  std::vector<double> found;
  if (quantity.starts_with("bfs_levels")) {
    const std::string source = quantity.ends_with("301") ? "301" : "1";
    const auto levels = sparse::run_bfs(world(), {task, source}).measure.levels;
    for (const std::uint64_t count : levels.value_or(std::vector<std::uint64_t>())) {
      found.push_back(static_cast<double>(count));
    }
  } else if (quantity == "pagerank_top") {
    for (const auto& [index, value] : sparse::run_pagerank(world(), {task, {}, 5}).measure.top) {
      found.insert(found.end(), {static_cast<double>(index + 1), value});
    }
  } else {
    const auto result = run_components(world(), task);
    if (quantity == "vertices,edges") {
      return {static_cast<double>(result.file.graph.vertex_count()),
              static_cast<double>(result.file.graph.edge_count())};
    }
    found = {static_cast<double>(result.measure.components.sizes.size())};
    for (const auto& [label, size] : top_entries(result.measure.components.sizes, 3)) {
      found.push_back(size);
    }
  }
  return found;
}

TEST_CASE("other programs' files give their expected squares and traversals",
          "[.data][sparse-data]") {
  const std::string folder = environment("LOCKSTEP_TEST_DATA") + "/sparse/";
  const auto rows = read_table(folder + "expected_general.tsv");
  if (rows.empty()) {
    skip("no reference data in " + folder);
    return;
  }
  for (const auto& row : rows) {
    const std::string& quantity = row.at("quantity");
    const std::vector<double> expected = numbers_in_cell(row.at("value"));
    CAPTURE(row.at("file"), row.at("kind"), row.at("variant"), quantity);
    if (row.at("kind") != "graph") {
      check_square(folder + row.at("file"), row.at("kind"), row.at("variant"), expected);
    } else if (!quantity.starts_with("betweenness")) {
      const std::vector<double> found =
          graph_quantity({folder + row.at("file"), row.at("variant") == "directed"}, quantity);
      REQUIRE(found.size() == expected.size());
      for (std::size_t i = 0; i < found.size(); ++i) {
        check_near(found[i], expected[i], 1e-9);
      }
    }
  }
}

}  // namespace
}  // namespace lockstep::test
