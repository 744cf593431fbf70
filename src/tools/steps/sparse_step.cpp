/// The steps of the sparse application.

#include <fmt/format.h>

#include <array>
#include <memory>

#include "lockstep/sparse/graph.hpp"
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

}  // namespace

const StepKind kTrianglesStep{"sparse.triangles", prepare_triangles};

}  // namespace lockstep::tools
