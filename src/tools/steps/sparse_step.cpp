/// The steps of the sparse application.

#include "tools/steps/sparse_step.hpp"

#include <fmt/format.h>

#include <array>
#include <memory>
#include <vector>

#include "lockstep/random/stream.hpp"
#include "sparse/dry_run/dry_run.hpp"
#include "tools/steps/steps.hpp"

namespace lockstep::tools {
namespace {

std::optional<Step> prepare_triangles(const comm::Context& context, const StepSizes& sizes) {
  const sparse::Graph graph = sparse::generate(context, {.scale = sizes.scale});
  const auto count = std::make_shared<std::uint64_t>();
  return Step{.description = fmt::format("a count, {} edges", graph.edge_count()),
              .timed = {1, [=] { *count = count_triangles(graph).count; }},
              .digest = [=] {
                return reduce::Digest::of("counted", std::array{static_cast<double>(*count)});
              }};
}

std::optional<Step> prepare_multiply(const comm::Context& context, const StepSizes& sizes) {
  const sparse::Matrix a = product_operand(sparse::generate(context, {.scale = sizes.scale}));
  return Step{.description = fmt::format("a masked product, {} entries", a.entry_count()),
              .timed = {1, [a] { multiply(a, a, a); }},
              .digest = [a] { return multiply(a, a, a).matrix.digest(); },
              .adds_to_bench = false};
}

template <sparse::GraphStep Kind>
StepPlan plan_graph_step(const comm::Context& context, const StepSizes& sizes,
                         const PlannedJob& job) {
  return {1,
          sparse::dry_run({&context, &job.topology, job.backend, Kind, sizes.scale}, job.listed)};
}

}  // namespace

sparse::Matrix product_operand(const sparse::Graph& graph) {
  const random::Stream stream(1, "bench.values");
  std::vector<sparse::Entry<float>> entries = graph.adjacency().own_entries<float>();
  for (sparse::Entry<float>& entry : entries) {
    entry.value = static_cast<float>(0.5 + stream.uniforms({entry.row, entry.column})[0]);
  }
  return sparse::Matrix::from_entries<float>(graph.edges().context(), graph.edges().shape(),
                                             entries);
}

const StepKind kTrianglesStep{"sparse.triangles", prepare_triangles,
                              plan_graph_step<sparse::GraphStep::triangles>};
const StepKind kMultiplyStep{"sparse.multiply", prepare_multiply,
                             plan_graph_step<sparse::GraphStep::product>};

}  // namespace lockstep::tools
