#include "sparse_common.hpp"

namespace lockstep::app {
namespace {

class SparseGenerate final : public Command {
 public:
  io::Parameters parameters() override {
    constexpr std::uint64_t kLargestFactor = 1 << 15;
    io::Parameters parameters{
        {"scale", "There are 2^scale vertices",
         io::whole(rmat_.scale, {1, sparse::Rmat::kLargestScale})},
        {"edge-factor", "Edges drawn for each vertex, loops and duplicates included",
         io::whole(rmat_.edge_factor, {1, kLargestFactor})},
        {"a", "The chance of the upper left quadrant", io::real(rmat_.a, {0, 1})},
        {"b", "The chance of the upper right quadrant", io::real(rmat_.b, {0, 1})},
        {"c", "The chance of the lower left quadrant", io::real(rmat_.c, {0, 1})},
        io::seed_parameter(rmat_.seed)};
    output_.declare(parameters, "The file for the graph");
    return parameters;
  }

  Report run(const Invocation& invocation) override {
    output_.check(invocation);
    const sparse::Graph graph = sparse::generate(*invocation.context, rmat_);
    const sparse::Matrix& edges = graph.edges();
    Report report;
    add_graph(graph, "edges", report);
    output_.write(edges, {.content = sparse::Content::edges}, report);
    if (!output_.is_wanted()) {
      invocation.notify("the graph is not kept, since there is no --output");
    }
    report.add("digest", edges.digest().hex());
    return report;
  }

 private:
  sparse::Rmat rmat_;
  SparseOutput output_;
};

}  // namespace

std::unique_ptr<Command> make_sparse_generate() { return std::make_unique<SparseGenerate>(); }

}  // namespace lockstep::app
