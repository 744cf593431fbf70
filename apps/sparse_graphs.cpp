/// The commands that read a graph and measure it.
#include <fmt/format.h>

#include "sparse_common.hpp"

namespace lockstep::app {
namespace {

using sparse::Content;
using sparse::Graph;

class GraphCommand : public Command {
 public:
  std::vector<Argument> arguments() override {
    return {{"FILE", "Matrix Market or an edge list, gzip or not", &path_}};
  }

  io::Parameters parameters() override {
    io::Parameters parameters;
    output_.declare(parameters, "A file for " + written_);
    input_.declare(parameters);
    return parameters;
  }

  Report run(const Invocation& invocation) override {
    output_.check(invocation, {path_});
    const auto [graph, source] = sparse::read_graph(*invocation.context, path_, input_.read);
    announce(invocation, path_, source);
    Report report;
    add_graph(graph, edges_key_, report);
    const Outcome outcome = measure(invocation, graph, report);
    if (outcome.values) {
      output_.write(*outcome.values,
                    {.content = content_, .first_id = source.first_id, .profile = outcome.profile},
                    report);
    }
    report.add("digest", outcome.digest.hex());
    return report;
  }

 protected:
  struct Outcome {
    reduce::Digest digest;
    std::optional<sparse::Matrix> values;
    std::vector<std::uint64_t> profile;
  };

  GraphCommand(std::string written, Content content, std::string edges_key = "edges")
      : written_(std::move(written)), content_(content), edges_key_(std::move(edges_key)) {}

  virtual Outcome measure(const Invocation& invocation, const Graph& graph, Report& report) = 0;

  [[nodiscard]] const sparse::Sharing& sharing() const { return input_.sharing; }
  [[nodiscard]] bool writes() const { return output_.is_wanted(); }

 private:
  std::string written_;
  Content content_;
  std::string edges_key_;
  std::string path_;
  SparseInput input_;
  SparseOutput output_;
};

class SparseTriangles final : public GraphCommand {
 public:
  SparseTriangles() : GraphCommand("each vertex's triangles", Content::vertex_values) {}

 private:
  Outcome measure(const Invocation& /*invocation*/, const Graph& graph, Report& report) override {
    const sparse::Triangles triangles = count_triangles(graph, sharing());
    report.add("triangles", triangles.count);
    add_workload(triangles.workload, report);
    return {graph.edges().digest() +
                reduce::Digest::of("triangles", std::array{static_cast<double>(triangles.count)}),
            writes() ? std::optional(clustering(graph, sharing()).vertex_triangles) : std::nullopt};
  }
};

class SparseTruss final : public GraphCommand {
 public:
  SparseTruss()
      : GraphCommand("the truss's edges, each with its triangles", Content::edge_values,
                     "graph_edges") {}

  io::Parameters parameters() override {
    constexpr std::uint64_t kLargestK = std::uint64_t{1} << 31;
    io::Binding k = io::whole(k_, {2, kLargestK});
    k.value = [this] {
      return k_ > 0 ? io::Value(k_) : io::Value("the largest that leaves an edge");
    };
    io::Parameters parameters = GraphCommand::parameters();
    parameters.insert(
        parameters.begin(),
        {{"k", "Each edge of the truss is in k - 2 of its triangles, or more", k},
         {"profile", "Also count the edges of every k-truss", io::on_off(wants_profile_)}});
    return parameters;
  }

 private:
  Outcome measure(const Invocation& invocation, const Graph& graph, Report& report) override {
    sparse::TrussOptions options{.sharing = sharing()};
    if (k_ > 0) {
      options.k = k_;
    } else {
      options.progress = [&](std::uint64_t k, std::uint64_t edges) {
        invocation.notify(fmt::format("bisecting: k = {} leaves {} edges", k, edges));
      };
    }
    const auto [k, supports] = truss(graph, options);
    report.add("k", k);
    report.add("edges", supports.entry_count());
    return {supports.digest(), supports,
            wants_profile_ ? add_profile(graph, report) : std::vector<std::uint64_t>()};
  }

  std::vector<std::uint64_t> add_profile(const Graph& graph, Report& report) const {
    std::vector<std::uint64_t> edges = truss_profile(graph, sharing());
    Rows& grid = report.grids.emplace_back(Rows{{"k", "edges"}});
    report.json["profile"] = Json::array();
    for (std::size_t i = 0; i < edges.size(); ++i) {
      report.json["profile"].push_back({{"k", i + 2}, {"edges", edges[i]}});
      grid.push_back({std::to_string(i + 2), std::to_string(edges[i])});
    }
    return edges;
  }

  std::uint64_t k_ = 0;
  bool wants_profile_ = false;
};

class SparseClustering final : public GraphCommand {
 public:
  SparseClustering() : GraphCommand("each vertex's coefficient", Content::vertex_values) {}

 private:
  Outcome measure(const Invocation& /*invocation*/, const Graph& graph, Report& report) override {
    const sparse::Clustering result = clustering(graph, sharing());
    report.add("triangles", result.triangles);
    report.add("average", result.average);
    report.add("transitivity", result.transitivity);
    return {result.coefficients.digest(), result.coefficients};
  }
};

class SparseJaccard final : public GraphCommand {
 public:
  SparseJaccard() : GraphCommand("each edge's similarity", Content::edge_values) {}

 private:
  Outcome measure(const Invocation& /*invocation*/, const Graph& graph, Report& report) override {
    const sparse::Matrix similarities = jaccard(graph, sharing());
    report.add("sum", similarities.sum());
    return {similarities.digest(), similarities};
  }
};

}  // namespace

std::unique_ptr<Command> make_sparse_triangles() { return std::make_unique<SparseTriangles>(); }
std::unique_ptr<Command> make_sparse_truss() { return std::make_unique<SparseTruss>(); }
std::unique_ptr<Command> make_sparse_clustering() { return std::make_unique<SparseClustering>(); }
std::unique_ptr<Command> make_sparse_jaccard() { return std::make_unique<SparseJaccard>(); }

}  // namespace lockstep::app
