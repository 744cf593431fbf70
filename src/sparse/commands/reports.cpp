/// The keys and rows of the sparse commands' reports.
#include "sparse/commands/reports.hpp"

#include <cmath>
#include <string>
#include <vector>

#include "sparse/formats/arrays.hpp"

namespace lockstep::sparse {
namespace {

void add_data(const std::string& key, const Matrix& values, Content content, const FileInfo& input,
              io::Report& report) {
  report.data[key] = [=] { return data_of(values, content, input); };
}

/// Begins a report with a graph's counts. `edges_key` names the number of its edges.
io::Report describe_graph(const GraphFile& file, const Degrees& degrees,
                          const std::string& edges_key = "edges") {
  const Graph& graph = file.graph;
  io::Report report;
  add_data("degrees", degrees.values, Content::vertex_values, file.info, report);
  report.add("vertices", degrees.vertices);
  report.add("vertices_with_edges", degrees.values.entry_count());
  report.add(edges_key, graph.edge_count());
  report.add("max_degree", degrees.max);
  report.add("loops_dropped", graph.loops());
  report.add("duplicates_dropped", graph.duplicates());
  return report;
}

void add_workload(const Workload& workload, io::Report& report) {
  report.add("form", workload.replicated ? "replicated" : "distributed");
  const bool on_grid = workload.grid_rows > 0;
  report.json["partition"] = on_grid ? "grid" : "ranges";
  report.json["grid"] = on_grid ? io::Json{workload.grid_rows, workload.grid_columns} : io::Json();
  report.json["batches"] = workload.batches;
  report.json["buckets"] = {{"empty", workload.empty},
                            {"both_short", workload.both_short},
                            {"merged", workload.merged},
                            {"looked_up", workload.looked_up},
                            {"dense", workload.dense}};
  report.json["work_imbalance"] = workload.imbalance;
}

/// Adds the number of edges in each k-truss, from k = 2 on.
void add_profile(const std::vector<std::uint64_t>& edges, io::Report& report) {
  io::Rows& grid = report.grids.emplace_back(io::Rows{{"k", "edges"}});
  report.json["profile"] = io::Json::array();
  for (std::size_t i = 0; i < edges.size(); ++i) {
    report.json["profile"].push_back({{"k", i + 2}, {"edges", edges[i]}});
    grid.push_back({std::to_string(i + 2), std::to_string(edges[i])});
  }
}

void add_output_and_digest(const TaskResult& result, io::Report& report) {
  if (!result.output.empty()) {
    report.add("output", result.output);
  }
  report.add("digest", result.digest.hex());
}

/// `missing` is the number that stands for a vertex without a value, in an array of all vertices.
void add_vector(const std::string& key, const Matrix& row_or_column, const char* missing,
                const FileInfo& input, io::Report& report) {
  report.data[key] = [=] {
    io::Data data = data_of(Vector(row_or_column).row(), Content::vertex_values, input);
    data.texts["missing"] = missing;
    return data;
  };
}

/// A number, which is shown as a whole one if it comes from whole ones and a double holds it.
io::Json number_of(double value, Type type) {
  constexpr double kMaxExactInteger = 0x1p53;
  return !is_real(type) && std::abs(value) < kMaxExactInteger
             ? io::Json(static_cast<std::int64_t>(value))
             : io::Json(value);
}

void add_shape(const Matrix& matrix, io::Report& report) {
  report.add("rows", matrix.shape().rows);
  report.add("columns", matrix.shape().columns);
  report.add("type", to_string(matrix.type()));
}

void add_entries(const Matrix& matrix, double sum, const FileInfo& input, const char* missing,
                 io::Report& report) {
  report.add("entries", matrix.entry_count());
  report.add("sum", number_of(sum, matrix.type()));
  add_data("matrix", matrix, Content::matrix, input, report);
  if (matrix.shape().rows == 1 || matrix.shape().columns == 1) {
    add_vector("vector", matrix, missing, input, report);
  }
}

/// The identity of a semiring's addition.
const char* empty_sum(BuiltIn semiring) {
  if (semiring == BuiltIn::min_plus || semiring == BuiltIn::min_max) {
    return "inf";
  }
  return semiring == BuiltIn::max_plus || semiring == BuiltIn::max_min ? "-inf" : "0";
}

io::Json vertex_of(const FileInfo& input, std::uint64_t index) {
  return input.names ? io::Json(input.id_of(index)) : io::Json(index + input.first_id);
}

io::Report describe_graph(const PartitionedGraph& graph) {
  io::Report report;
  report.add("vertices", graph.vertex_count());
  report.add("edges", graph.edge_count());
  report.add("directed", graph.kind().directed);
  report.add("loops_dropped", graph.loops());
  report.json["grid"] = io::Json{graph.grid().rows, graph.grid().columns};
  return report;
}

/// The table shows the levels unless there are many.
void add_levels(const std::vector<std::uint64_t>& levels, io::Report& report) {
  constexpr std::size_t kMaxShown = 30;
  report.json["levels"] = levels;
  if (levels.size() <= kMaxShown) {
    io::Rows& grid = report.grids.emplace_back(io::Rows{{"distance", "vertices"}});
    for (std::size_t level = 0; level < levels.size(); ++level) {
      grid.push_back({std::to_string(level), std::to_string(levels[level])});
    }
  }
}

void add_path(const Distances& found, const FileInfo& input, io::Report& report) {
  report.add("path_length", found.path_length ? io::Json(*found.path_length) : io::Json());
  report.json["path"] = found.path.empty() ? io::Json() : io::Json::array();
  std::string text;
  for (const std::uint64_t index : found.path) {
    report.json["path"].push_back(vertex_of(input, index));
    text += (text.empty() ? "" : " -> ") + input.id_of(index);
  }
  report.table.push_back({"path", text.empty() ? "none: the target is not reached" : text});
}

}  // namespace

io::Report describe(const ProductResult& result) {
  const Workload& workload = result.product.workload;
  io::Report report;
  report.add("product", result.formula);
  add_shape(result.product.matrix, report);
  if (result.has_mask) {
    report.add("mask_entries", result.mask_entries);
  } else {
    report.json["mask_entries"] = nullptr;
  }
  add_entries(result.product.matrix, result.sum, result.info, empty_sum(result.semiring), report);
  report.add("method", workload.method == Method::dot ? "dot" : "gustavson");
  add_workload(workload, report);
  add_output_and_digest(result, report);
  return report;
}

io::Report describe(const MatrixResult& result) {
  io::Report report;
  add_shape(result.matrix, report);
  add_entries(result.matrix, result.sum, result.info, "0", report);
  add_output_and_digest(result, report);
  return report;
}

io::Report describe(const ReduceResult& result) {
  const bool is_extreme = result.reduction == Reduction::min || result.reduction == Reduction::max;
  io::Report report;
  report.add("size", result.values.size());
  report.add("type", to_string(result.values.type()));
  report.add("entries", result.values.entry_count());
  report.add("total", number_of(result.total, result.values.type()));
  add_vector("vector", result.values.row(), is_extreme ? "nan" : "0", result.info, report);
  add_output_and_digest(result, report);
  return report;
}

io::Report describe(const TraversalResult<Distances>& result) {
  const Distances& found = result.measure;
  const FileInfo& input = result.file.info;
  io::Report report = describe_graph(result.file.graph);
  report.add("source", vertex_of(input, found.source));
  report.add("reached", found.values.entry_count());
  report.add("max_distance", number_of(found.farthest, found.values.type()));
  report.json["levels"] = nullptr;
  if (found.levels) {
    add_levels(*found.levels, report);
  }
  if (found.target) {
    report.add("target", vertex_of(input, *found.target));
    add_path(found, input, report);
  }
  add_vector("distances", found.values.row(), "inf", input, report);
  add_output_and_digest(result, report);
  return report;
}

io::Report describe(const TraversalResult<LargestComponents>& result) {
  const auto& [components, largest] = result.measure;
  io::Report report = describe_graph(result.file.graph);
  report.add("components", components.sizes.size());
  report.add("largest", number_of(largest.empty() ? 0 : largest[0].value, Type::int64));
  io::Rows& grid = report.grids.emplace_back(io::Rows{{"component", "vertices"}});
  report.json["largest_sizes"] = io::Json::array();
  for (const auto& [label, size] : largest) {
    report.json["largest_sizes"].push_back(number_of(size, Type::int64));
    grid.push_back({std::to_string(label), number_of(size, Type::int64).dump()});
  }
  add_vector("labels", components.labels.row(), "0", result.file.info, report);
  report.data["sizes"] = [sizes = components.sizes.row()] {
    const io::Data entries = data_of(sizes, Content::vertex_values, {});
    return io::Data::of(entries.arrays.at("value").on_host(sizes.context().device()));
  };
  add_output_and_digest(result, report);
  return report;
}

io::Report describe(const TraversalResult<TopRanks>& result) {
  const FileInfo& input = result.file.info;
  io::Report report = describe_graph(result.file.graph);
  report.add("weighted", result.file.graph.kind().weighted);
  report.add("iterations", result.measure.ranks.iterations);
  io::Rows& grid = report.grids.emplace_back(io::Rows{{"vertex", "PageRank"}});
  report.json["top"] = io::Json::array();
  for (const auto& [index, value] : result.measure.top) {
    report.json["top"].push_back({{"vertex", vertex_of(input, index)}, {"value", value}});
    grid.push_back({input.id_of(index), io::formatted("{:.9g}", value)});
  }
  add_vector("pagerank", result.measure.ranks.values.row(), "0", input, report);
  add_output_and_digest(result, report);
  return report;
}

io::Report describe(const GraphResult<Triangles>& result) {
  io::Report report = describe_graph(result.file, result.degrees);
  report.add("triangles", result.measure.count);
  add_workload(result.measure.workload, report);
  add_output_and_digest(result, report);
  return report;
}

io::Report describe(const GraphResult<ProfiledTruss>& result) {
  io::Report report = describe_graph(result.file, result.degrees, "graph_edges");
  report.add("k", result.measure.truss.k);
  report.add("edges", result.measure.truss.supports.entry_count());
  add_data("graph", result.measure.truss.supports, Content::edge_values, result.file.info, report);
  if (result.measure.profile) {
    add_profile(*result.measure.profile, report);
  }
  add_output_and_digest(result, report);
  return report;
}

io::Report describe(const GraphResult<Clustering>& result) {
  io::Report report = describe_graph(result.file, result.degrees);
  report.add("triangles", result.measure.triangles);
  report.add("average", result.measure.average);
  report.add("average_with_isolated", result.measure.average_with_isolated);
  report.add("transitivity", result.measure.transitivity);
  add_data("coefficients", result.measure.coefficients, Content::vertex_values, result.file.info,
           report);
  add_data("vertex_triangles", result.measure.vertex_triangles, Content::vertex_values,
           result.file.info, report);
  add_output_and_digest(result, report);
  return report;
}

io::Report describe(const GraphResult<Similarities>& result) {
  io::Report report = describe_graph(result.file, result.degrees);
  report.add("sum", result.measure.sum);
  add_data("similarities", result.measure.values, Content::edge_values, result.file.info, report);
  add_output_and_digest(result, report);
  return report;
}

io::Report describe(const GenerateResult& result) {
  io::Report report = describe_graph({result.graph}, result.degrees);
  add_data("graph", result.graph.edges(), Content::edges, {}, report);
  add_output_and_digest(result, report);
  return report;
}

}  // namespace lockstep::sparse
