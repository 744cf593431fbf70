/// The commands that read a graph and measure it.
#include <utility>

#include "sparse/commands/common.hpp"

namespace lockstep::app {
namespace {

class GraphCommand : public Command {
 public:
  std::vector<Argument> arguments() override {
    return {{"FILE", "Matrix Market or a table, gzip or not", &task_.path}};
  }

  io::Parameters parameters() override {
    return io::joined(output_parameters(task_.output, "A file for " + written_),
                      input_parameters(task_.read, task_.sharing));
  }

 protected:
  explicit GraphCommand(std::string written) : written_(std::move(written)) {}

  [[nodiscard]] const sparse::GraphTask& task() const { return task_; }

 private:
  std::string written_;
  sparse::GraphTask task_;
};

class SparseTriangles final : public GraphCommand {
 public:
  SparseTriangles() : GraphCommand("each vertex's triangles") {}

  Report run(const Invocation& invocation) override {
    const auto result = run_triangles(*invocation.context, task(), invocation.console);
    Report report;
    add_graph(result.file.graph, "edges", report);
    report.add("triangles", result.measure.count);
    add_workload(result.measure.workload, report);
    add_ending(result, report);
    return report;
  }
};

class SparseTruss final : public GraphCommand {
 public:
  SparseTruss() : GraphCommand("the truss's edges, each with its triangles") {}

  io::Parameters parameters() override {
    constexpr std::uint64_t kLargestK = std::uint64_t{1} << 31;
    return io::joined(
        {{"k",
          "Each edge of the truss is in k - 2 of its triangles, or more; auto is the largest that "
          "leaves an edge",
          io::whole(truss_.k, {2, kLargestK})},
         {"profile", "Also count the edges of every k-truss", io::on_off(truss_.profile)}},
        GraphCommand::parameters());
  }

  Report run(const Invocation& invocation) override {
    truss_.graph = task();
    const auto result = run_truss(*invocation.context, truss_, invocation.console);
    Report report;
    add_graph(result.file.graph, "graph_edges", report);
    report.add("k", result.measure.truss.k);
    report.add("edges", result.measure.truss.supports.entry_count());
    if (truss_.profile) {
      add_profile(result.measure.profile, report);
    }
    add_ending(result, report);
    return report;
  }

 private:
  static void add_profile(const std::vector<std::uint64_t>& edges, Report& report) {
    Rows& grid = report.grids.emplace_back(Rows{{"k", "edges"}});
    report.json["profile"] = Json::array();
    for (std::size_t i = 0; i < edges.size(); ++i) {
      report.json["profile"].push_back({{"k", i + 2}, {"edges", edges[i]}});
      grid.push_back({std::to_string(i + 2), std::to_string(edges[i])});
    }
  }

  sparse::TrussTask truss_;
};

class SparseClustering final : public GraphCommand {
 public:
  SparseClustering() : GraphCommand("each vertex's coefficient") {}

  Report run(const Invocation& invocation) override {
    const auto result = run_clustering(*invocation.context, task(), invocation.console);
    Report report;
    add_graph(result.file.graph, "edges", report);
    report.add("triangles", result.measure.triangles);
    report.add("average", result.measure.average);
    report.add("average_with_isolated", result.measure.average_with_isolated);
    report.add("transitivity", result.measure.transitivity);
    add_ending(result, report);
    return report;
  }
};

class SparseJaccard final : public GraphCommand {
 public:
  SparseJaccard() : GraphCommand("each edge's similarity") {}

  Report run(const Invocation& invocation) override {
    const auto result = run_jaccard(*invocation.context, task(), invocation.console);
    Report report;
    add_graph(result.file.graph, "edges", report);
    report.add("sum", result.measure.sum());
    add_ending(result, report);
    return report;
  }
};

}  // namespace

std::unique_ptr<Command> make_sparse_triangles() { return std::make_unique<SparseTriangles>(); }
std::unique_ptr<Command> make_sparse_truss() { return std::make_unique<SparseTruss>(); }
std::unique_ptr<Command> make_sparse_clustering() { return std::make_unique<SparseClustering>(); }
std::unique_ptr<Command> make_sparse_jaccard() { return std::make_unique<SparseJaccard>(); }

}  // namespace lockstep::app
