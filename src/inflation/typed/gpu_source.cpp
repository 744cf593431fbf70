/// Joins the kernels' own headers, a model's tapes and an entry point. All arithmetic is in those
/// headers, which the built-in models use too.
#include "inflation/typed/gpu_source.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>
#include <string_view>

namespace lockstep::inflation {
namespace {

constexpr auto kKernelHeaders = std::to_array<std::string_view>({
#include "kernel_headers.inc"
});

std::string common_source(const Tapes& tapes) {
  return fmt::format(R"({headers}
using namespace lockstep::inflation;
using namespace lockstep::inflation::detail;
constexpr int kN = {components};
struct TypedArguments {{
  const double* coefficient_tables;
  const double* margin_tables;
  std::array<double, kMaxComponents> start;
  SurfaceGeometry geometry;
}};
static_assert(sizeof(TypedArguments) == {bytes});
struct Formulas {{
  const TypedArguments& arguments;
  static constexpr int components() {{ return kN; }}
  static constexpr int noises() {{ return {noises}; }}
  template <class T> LOCKSTEP_HD void coefficients(const T* x, T* y) const {{
    [[maybe_unused]] const double* tables = arguments.coefficient_tables;
    {coefficients}
  }}
  template <class T> LOCKSTEP_HD void margins(const T* x, T* y) const {{
    [[maybe_unused]] const double* tables = arguments.margin_tables;
    {margins}
  }}
}};
)",
                     fmt::arg("headers", fmt::join(kKernelHeaders, "\n")),
                     fmt::arg("components", tapes.components), fmt::arg("noises", tapes.noises),
                     fmt::arg("bytes", sizeof(TypedArguments)),
                     fmt::arg("coefficients", tapes.coefficients.source()),
                     fmt::arg("margins", tapes.margins.source()));
}

/// A kernel that calls the functor `Advance` for each of the batch's `count` runs.
struct RunKernel {
  std::string_view functor;
  std::string_view batch;
  std::string_view count;
};

std::string run_source(const Tapes& tapes, bool ends_on_surface, const RunKernel& kernel) {
  return common_source(tapes) +
         fmt::format(R"(
extern "C" __global__ __launch_bounds__({threads}) void kernel(
    const __grid_constant__ TypedArguments arguments, const __grid_constant__ {batch} batch) {{
  const std::int64_t i = std::int64_t{{blockIdx.x}} * {threads} + threadIdx.x;
  if (i < batch.{count}) {{
    using M = {model}<Formulas, kN>;
    State<M> start;
    for (int c = 0; c < kN; ++c) start[c] = arguments.start[c];
    {functor}<M>{{{{{{arguments}}, start, {bounds}}}, start, batch}}(i);
  }}
}}
)",
                     fmt::arg("threads", kRunThreads), fmt::arg("batch", kernel.batch),
                     fmt::arg("count", kernel.count), fmt::arg("functor", kernel.functor),
                     fmt::arg("model", ends_on_surface ? "SurfaceModel" : "BarrierModel"),
                     fmt::arg("bounds", ends_on_surface ? "arguments.geometry" : "{}"));
}

}  // namespace

std::string history_source(const Tapes& tapes, bool is_single_precision, bool is_guided) {
  return common_source(tapes) +
         fmt::format(R"(
extern "C" __global__ __launch_bounds__(kChunkThreads, kN == 1 ? 2 : 1) void kernel(
    const __grid_constant__ TypedArguments arguments,
    const __grid_constant__ EnsembleBatch<{real}> batch) {{
  using M = HistoryModel<Formulas, kN, Formulas::noises()>;
  using Chunk = GpuChunk<M, {real}, {guided}>;
  __shared__ Chunk::Shared shared;
  const M model{{{{arguments}}}};
  Chunk(model, batch, shared).run();
}}
)",
                     fmt::arg("real", is_single_precision ? "float" : "double"),
                     fmt::arg("guided", is_guided));
}

std::string passage_source(const Tapes& tapes, bool ends_on_surface) {
  return run_source(tapes, ends_on_surface, {"AdvancePassages", "PassageBatch", "segment.count"});
}

std::string branch_source(const Tapes& tapes, bool ends_on_surface) {
  return run_source(tapes, ends_on_surface, {"AdvanceBranches", "BranchBatch", "count()"});
}

}  // namespace lockstep::inflation
