#include "sparse/commands/common.hpp"

namespace lockstep::app {
namespace {

class SparseGenerate final : public Command {
 public:
  io::Parameters parameters() override {
    constexpr std::uint64_t kLargestFactor = 1 << 15;
    sparse::Rmat& rmat = task_.rmat;
    const io::Parameters parameters{
        {"scale", "There are 2^scale vertices",
         io::whole(rmat.scale, {1, sparse::Rmat::kLargestScale})},
        {"edge-factor", "Edges drawn for each vertex, loops and duplicates included",
         io::whole(rmat.edge_factor, {1, kLargestFactor})},
        {"a", "The chance of the upper left quadrant", io::real(rmat.a, {0, 1})},
        {"b", "The chance of the upper right quadrant", io::real(rmat.b, {0, 1})},
        {"c", "The chance of the lower left quadrant", io::real(rmat.c, {0, 1})},
        io::seed_parameter(rmat.seed)};
    return io::joined(
        parameters,
        output_parameters(
            task_.output,
            "The file for the graph; by default rmatSCALE.mtx, numbered if that is taken"));
  }

  Report run(const Invocation& invocation) override {
    const sparse::GenerateResult result =
        run_generate(*invocation.context, task_, invocation.console);
    Report report;
    add_graph(result.graph, "edges", report);
    add_ending(result, report);
    return report;
  }

 private:
  sparse::GenerateTask task_;
};

}  // namespace

std::unique_ptr<Command> make_sparse_generate() { return std::make_unique<SparseGenerate>(); }

}  // namespace lockstep::app
