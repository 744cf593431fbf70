/// The steps of the sparse application.

#include "tools/steps/sparse_step.hpp"

#include <fmt/format.h>

#include <array>
#include <memory>
#include <vector>

#include "lockstep/exec/openmp.hpp"
#include "lockstep/random/stream.hpp"
#include "sparse/dry_run/dry_run.hpp"
#include "sparse/matrix/compress.hpp"
#include "sparse/matrix/values.hpp"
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

sparse::Matrix with_random_values(const sparse::Matrix& pattern) {
  const random::Stream stream(1, "bench.values");
  exec::Device& device = pattern.context().device();
  const sparse::Coo entries = sparse::local_entries(pattern);
  exec::HostWords rows;
  exec::HostWords columns;
  entries.rows.download(rows);
  entries.columns.download(columns);
  std::vector<float> values(entries.size());
  exec::parallel_for(device, std::ssize(values), [&](exec::Index begin, exec::Index end) {
    for (exec::Index p = begin; p < end; ++p) {
      values[p] = static_cast<float>(0.5 + stream.uniforms({rows[p], columns[p]})[0]);
    }
  });
  const exec::Array array(device, values.size(), sizeof(float));
  exec::upload(device, std::span(array.data<float>(), values.size()), values.data());
  return sparse::with_values(pattern, sparse::Type::fp32, array);
}

sparse::Matrix product_operand(const sparse::Graph& graph) {
  return with_random_values(graph.adjacency());
}

const StepKind kTrianglesStep{"sparse.triangles", prepare_triangles,
                              plan_graph_step<sparse::GraphStep::triangles>};
const StepKind kMultiplyStep{"sparse.multiply", prepare_multiply,
                             plan_graph_step<sparse::GraphStep::product>};

}  // namespace lockstep::tools
