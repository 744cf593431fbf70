/// The masked product's entry points: the checks of its operands, their casts, and the choice
/// between replicating and fetching them.
#include "lockstep/sparse/product.hpp"

#include <fmt/format.h>

#include "lockstep/error.hpp"
#include "lockstep/sparse/custom.hpp"
#include "sparse/product/overflow.hpp"
#include "sparse/product/semirings/built_in.hpp"
#include "sparse/product/spgemm.hpp"

namespace lockstep::sparse {

// Only nvcc can instantiate these, even where their definitions are visible.
extern template SemiringKernels narrow_kernels(exec::Cuda, BuiltIn);
extern template SemiringKernels wide_kernels<std::int64_t>(exec::Cuda, BuiltIn);
extern template SemiringKernels wide_kernels<double>(exec::Cuda, BuiltIn);

namespace {

std::string shape_text(Shape shape) { return fmt::format("{} x {}", shape.rows, shape.columns); }

void require_matching_shapes(Shape a, Shape b, Shape mask, bool plain) {
  const Shape left = plain ? a : Shape{a.columns, a.rows};
  const std::string operands =
      fmt::format("mismatched shapes: A is {} and B is {}", shape_text(a), shape_text(b));
  if (left.columns != b.rows) {
    throw InputError(fmt::format("{}, and {} needs as many {} in A as rows in B", operands,
                                 plain ? "AB" : "A'B", plain ? "columns" : "rows"));
  }
  if (const Shape result{left.rows, b.columns}; mask != result) {
    throw InputError(fmt::format("{}, so {} is {}, but the mask is {}", operands,
                                 plain ? "AB" : "A'B", shape_text(result), shape_text(mask)));
  }
}

/// Requires memory for each mask entry's column, result and flag, for their compacted copy, and for
/// one slab's scratch.
void require_room_for_product(const Matrix& mask, Type type) {
  const Index local = mask.data().local.size();
  const Index entry_bytes = index_width(mask.shape().rows) + 2 * index_width(mask.shape().columns) +
                            2 * value_width(type) + 1;
  mask.context().require_memory(
      {.device = static_cast<double>(local * entry_bytes +
                                     std::min(local, dots_per_slab(mask.context().device())) *
                                         kScratchBytesPerDot)},
      fmt::format("a product with a mask of {} entries", mask.entry_count()));
}

/// The narrowest type that holds the values of both types.
Type common_type(Type a, Type b) {
  const Type low = std::min(a, b);
  const Type high = std::max(a, b);
  return high == Type::fp32 && low != Type::boolean && low != Type::fp32 ? Type::fp64 : high;
}

/// Casts both operands. If they are one matrix they stay one, which is stored and sent once.
std::pair<Matrix, Matrix> cast_both(const Matrix& a, const Matrix& b, Type type) {
  const Matrix left = a.cast(type);
  return {left, &a.data() == &b.data() ? left : b.cast(type)};
}

}  // namespace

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
    options.progress({done, total, "batches of dot products"});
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

Product detail::multiply(const Matrix& a, const Matrix& b, const Matrix& mask,
                         const SemiringKernels& kernels, const ProductOptions& options) {
  const comm::Context& context = mask.context();
  if (&a.context() != &context || &b.context() != &context) {
    throw InputError("the matrices of a product must belong to one context");
  }
  require_matching_shapes(a.shape(), b.shape(), mask.shape(), options.plain);
  require_room_for_product(mask, kernels.type);
  const auto operands = kernels.reads_values ? cast_both(a, b, kernels.type) : std::pair(a, b);
  const Matrix left = options.plain ? operands.first.transposed() : operands.first;
  return exec::with_launcher(context.device(), [&](auto launcher) {
    return masked_spgemm(launcher, left, operands.second, mask, kernels, options);
  });
}

Product multiply(const Matrix& a, const Matrix& b, const Matrix& mask, BuiltIn semiring,
                 const ProductOptions& options, std::optional<Type> type) {
  const Type result =
      type.value_or(semiring == BuiltIn::or_and ? Type::boolean : common_type(a.type(), b.type()));
  const auto [left, right] = cast_both(a, b, result);
  Product product = detail::multiply(
      left, right, mask, built_in_kernels(mask.context().device(), semiring, result), options);
  if (result == Type::int32 || result == Type::int64) {
    refuse_overflow(product.matrix, semiring, left, right, options);
  }
  product.matrix = product.matrix.cast(result);
  return product;
}

}  // namespace lockstep::sparse
