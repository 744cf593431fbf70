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
                            {"looked_up", workload.looked_up}};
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

}  // namespace

io::Report describe(const ProductResult& result) {
  constexpr double kMaxExactInteger = 0x1p53;
  const Matrix& c = result.product.matrix;
  io::Report report;
  report.add("rows", c.shape().rows);
  report.add("columns", c.shape().columns);
  report.add("type", to_string(c.type()));
  report.add("mask_entries", result.mask_entries);
  report.add("entries", c.entry_count());
  const bool is_integer = !is_real(c.type()) && std::abs(result.sum) < kMaxExactInteger;
  report.add("sum",
             is_integer ? io::Json(static_cast<std::int64_t>(result.sum)) : io::Json(result.sum));
  add_data("matrix", c, Content::matrix, result.info, report);
  add_workload(result.product.workload, report);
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
