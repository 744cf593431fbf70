#include "lockstep/sparse/product.hpp"

#include <fmt/format.h>

#include "lockstep/error.hpp"
#include "lockstep/sparse/custom.hpp"
#include "sparse/engine.hpp"
#include "sparse/overflow.hpp"
#include "sparse/semirings.hpp"

namespace lockstep::sparse {
namespace {

std::string in_words(Shape shape) { return fmt::format("{} x {}", shape.rows, shape.columns); }

void require_matching(Shape a, Shape b, Shape mask, bool plain) {
  const Shape left = plain ? a : Shape{a.columns, a.rows};
  const std::string operands =
      fmt::format("mismatched shapes: A is {} and B is {}", in_words(a), in_words(b));
  if (left.columns != b.rows) {
    throw InputError(fmt::format("{}, and {} needs as many {} in A as rows in B", operands,
                                 plain ? "AB" : "A'B", plain ? "columns" : "rows"));
  }
  if (const Shape result{left.rows, b.columns}; mask != result) {
    throw InputError(fmt::format("{}, so {} is {}, but the mask is {}", operands,
                                 plain ? "AB" : "A'B", in_words(result), in_words(mask)));
  }
}

/// Room for each mask entry's column, result and flag, for their compacted copy, and for a slab.
void require_room_for_product(const Matrix& mask, Type type) {
  const Word own = mask.data().own.size();
  const Word entry_bytes = index_width(mask.shape().rows) + 2 * index_width(mask.shape().columns) +
                           2 * value_width(type) + 1;
  mask.context().require_memory(
      {.device =
           static_cast<double>(own * entry_bytes + std::min(own, kSlabEntries) * kSlabEntryBytes)},
      fmt::format("a product with a mask of {} entries", mask.entry_count()));
}

Type common_type(Type a, Type b) {
  const Type low = std::min(a, b);
  const Type high = std::max(a, b);
  return high == Type::fp32 && low != Type::boolean && low != Type::fp32 ? Type::fp64 : high;
}

/// Casts both, and keeps them one matrix if they are, so that they are stored and sent once.
std::pair<Matrix, Matrix> cast_both(const Matrix& a, const Matrix& b, Type type) {
  const Matrix left = a.cast(type);
  return {left, &a.data() == &b.data() ? left : b.cast(type)};
}

}  // namespace

detail::Kernels counting_kernels() { return compiled_kernels(BuiltIn::plus_pair, Type::int32); }

bool replicates(const MatrixData& a, const MatrixData* b, const Sharing& sharing) {
  const comm::Context& context = *a.context;
  if (sharing.form == Sharing::Form::distributed || context.ranks().size() == 1) {
    return sharing.form != Sharing::Form::distributed;
  }
  double bytes = 0;
  Word entries = 0;
  for (const MatrixData* matrix : {&a, b}) {
    if (matrix != nullptr) {
      entries = std::max(entries, matrix->entry_count);
      bytes += static_cast<double>(matrix->entry_count) *
               (matrix->own.rows.width() + index_width(matrix->shape.columns) +
                matrix->own.values.width() + kOffsetBytes);
    }
  }
  if (sharing.form == Sharing::Form::automatic) {
    // The rest is for the buckets and the result.
    constexpr double kShareOfMemory = 0.25;
    return !context.ranks().any(entries > exec::kMaxArraySize ||
                                bytes > kShareOfMemory *
                                            static_cast<double>(context.free_device_bytes()));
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
                         const Kernels& kernels, const ProductOptions& options) {
  const comm::Context& context = mask.context();
  if (&a.context() != &context || &b.context() != &context) {
    throw InputError("the matrices of a product must belong to one context");
  }
  if (context.device().backend() == exec::Backend::cuda && kernels.cuda == nullptr) {
    throw InputError(
        "this semiring has no GPU kernels: call multiply from a file that nvcc compiles");
  }
  require_matching(a.shape(), b.shape(), mask.shape(), options.plain);
  require_room_for_product(mask, kernels.type);
  const auto [left, right] = kernels.reads_values ? cast_both(a, b, kernels.type) : std::pair(a, b);
  return engine_for(context)->multiply(options.plain ? left.transposed() : left, right, mask,
                                       kernels, options);
}

Product multiply(const Matrix& a, const Matrix& b, const Matrix& mask, BuiltIn semiring,
                 const ProductOptions& options, std::optional<Type> type) {
  const Type result =
      type.value_or(semiring == BuiltIn::or_and ? Type::boolean : common_type(a.type(), b.type()));
  const auto [left, right] = cast_both(a, b, result);
  Product product =
      detail::multiply(left, right, mask, compiled_kernels(semiring, result), options);
  if (result == Type::int32 || result == Type::int64) {
    refuse_overflow(product.matrix, semiring, left, right, options);
  }
  product.matrix = product.matrix.cast(result);
  return product;
}

}  // namespace lockstep::sparse
