/// What the methods of a product share: the choice of a semiring's kernels, the progress and the
/// workload, and the choice between replicating and fetching the operands.
#include "sparse/product/spgemm.hpp"

#include <fmt/format.h>

#include "lockstep/error.hpp"
#include "lockstep/exec/launch.hpp"
#include "sparse/matrix/operators.hpp"
#include "sparse/product/semirings/built_in.hpp"

namespace lockstep::sparse {

// Only nvcc can instantiate these, even where their definitions are visible.
extern template SemiringKernels narrow_kernels(exec::Cuda, BuiltIn);
extern template SemiringKernels wide_kernels<std::int64_t>(exec::Cuda, BuiltIn);
extern template SemiringKernels wide_kernels<double>(exec::Cuda, BuiltIn);

Type default_type(BuiltIn semiring, Type a, Type b) {
  return semiring == BuiltIn::or_and ? Type::boolean : common_type(a, b);
}

detail::SemiringKernels built_in_kernels(exec::Device& device, BuiltIn semiring, Type type) {
  if (type == Type::boolean && semiring == BuiltIn::plus_times) {
    semiring = BuiltIn::or_and;
  }
  const bool is_narrow = semiring == BuiltIn::plus_pair || semiring == BuiltIn::any_pair ||
                         semiring == BuiltIn::or_and ||
                         (type == Type::fp32 && semiring == BuiltIn::plus_times);
  return exec::with_launcher(device, [&](auto launcher) {
    if (is_narrow) {
      return narrow_kernels(launcher, semiring);
    }
    return is_real(type) ? wide_kernels<double>(launcher, semiring)
                         : wide_kernels<std::int64_t>(launcher, semiring);
  });
}

void DotRun::report(Index done, Index total) const {
  if (options.progress && total > 0) {
    options.progress(
        {done, total,
         workload.method == Method::dot ? "batches of dot products" : "batches of columns"});
  }
}

Workload DotRun::summed_workload(const comm::Communicator& ranks) const {
  std::array dots = counts.dots;
  ranks.sum(dots);
  Workload all = workload;
  all.empty = dots[detail::kEmpty];
  all.both_short = dots[detail::kBothShort];
  all.merged = dots[detail::kMerge];
  all.looked_up = dots[detail::kLookup];
  all.dense = dots[BucketCounts::kDense];
  const auto total = static_cast<double>(ranks.sum(counts.work));
  const double max_work = ranks.max(static_cast<double>(counts.work));
  all.imbalance = total > 0 ? max_work * ranks.size() / total : 1;
  return all;
}

bool should_replicate(const MatrixData& a, const MatrixData* b, const Sharing& sharing) {
  const comm::Context& context = *a.context;
  if (sharing.form != Sharing::Form::replicated) {
    return context.ranks().size() == 1 && sharing.form == Sharing::Form::automatic &&
           sharing.partition == Sharing::Partition::automatic;
  }
  if (context.ranks().size() == 1) {
    return true;
  }
  double bytes = 0;
  Index entries = 0;
  for (const MatrixData* matrix : {&a, b}) {
    if (matrix != nullptr) {
      entries = std::max(entries, matrix->entry_count);
      bytes += static_cast<double>(matrix->entry_count) *
               (matrix->local.rows.width() + index_width(matrix->shape.columns) +
                matrix->local.values.width() + kOffsetBytes);
    }
  }
  if (entries > exec::kMaxArraySize) {
    throw InputError(
        fmt::format("an operand of {} entries is past the limit of {} for the replicated form",
                    entries, exec::kMaxArraySize));
  }
  context.require_memory({.device = bytes}, "a replicated copy of the operands");
  return true;
}

}  // namespace lockstep::sparse
