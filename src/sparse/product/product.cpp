/// The matrix product's entry points: the checks of its operands, their casts, and the accumulation
/// of its result.
#include "lockstep/sparse/product.hpp"

#include <fmt/format.h>

#include "lockstep/error.hpp"
#include "lockstep/sparse/custom.hpp"
#include "sparse/matrix/operators.hpp"
#include "sparse/product/method.hpp"
#include "sparse/product/overflow.hpp"
#include "sparse/product/semirings/built_in.hpp"

namespace lockstep::sparse {
namespace {

std::string shape_text(Shape shape) { return fmt::format("{} x {}", shape.rows, shape.columns); }

Shape flipped(Shape shape) { return {shape.columns, shape.rows}; }

void require_matching_shapes(const Matrix& a, const Matrix& b, const Matrix* mask,
                             const ProductOptions& options) {
  const Shape left = options.plain ? a.shape() : flipped(a.shape());
  const Shape right = options.transpose_b ? flipped(b.shape()) : b.shape();
  const std::string operands = fmt::format("mismatched shapes: A is {} and B is {}",
                                           shape_text(a.shape()), shape_text(b.shape()));
  if (left.columns != right.rows) {
    const bool fits_plain = !options.plain && left.rows == right.rows;
    throw InputError(fmt::format("{}, and {} needs as many {} in A as {} in B{}", operands,
                                 formula_of(options), options.plain ? "columns" : "rows",
                                 options.transpose_b ? "columns" : "rows",
                                 fits_plain ? "; --plain takes A without transposing it" : ""));
  }
  const Shape result{left.rows, right.columns};
  for (const auto& [name, matrix] :
       {std::pair{"the mask", mask}, {"C", options.into ? &*options.into : nullptr}}) {
    if (matrix != nullptr && matrix->shape() != result) {
      throw InputError(fmt::format("{}, so {} is {}, but {} is {}", operands, formula_of(options),
                                   shape_text(result), name, shape_text(matrix->shape())));
    }
  }
}

void validate(const Matrix& a, const Matrix& b, const Matrix* mask, const ProductOptions& options) {
  for (const Matrix* matrix : {&b, mask, options.into ? &*options.into : nullptr}) {
    if (matrix != nullptr && &matrix->context() != &a.context()) {
      throw InputError("the matrices of a product must belong to one context");
    }
  }
  require_usable(options, mask != nullptr, options.into.has_value());
  require_matching_shapes(a, b, mask, options);
}

/// Casts both operands. If they are one matrix they stay one, which is stored and sent once.
std::pair<Matrix, Matrix> cast_both(const Matrix& a, const Matrix& b, Type type) {
  const Matrix left = a.cast(type);
  return {left, &a.data() == &b.data() ? left : b.cast(type)};
}

/// The entries of a mask that count.
std::optional<Matrix> structure_of(const Matrix* mask, MaskKind kind) {
  if (mask == nullptr) {
    return std::nullopt;
  }
  return kind == MaskKind::valued ? select(*mask, Keep::nonzero) : *mask;
}

/// The product before it is accumulated.
Product compute(const Matrix& a, const Matrix& b, const std::optional<Matrix>& mask,
                const SemiringKernels& kernels, const ProductOptions& options) {
  const auto operands = kernels.reads_values ? cast_both(a, b, kernels.type) : std::pair(a, b);
  const Matrix right = options.transpose_b ? operands.second.transposed() : operands.second;
  Product product =
      multiply_by_best_method(operands.first, right, mask ? &*mask : nullptr, kernels, options);
  product.workload.mask_entries = mask ? mask->entry_count() : 0;
  return product;
}

/// GraphBLAS's last step, which writes a product into C through the mask.
Matrix accumulated(const Matrix& product, const std::optional<Matrix>& mask,
                   const ProductOptions& options, std::optional<Type> type) {
  if (!options.into) {
    return product;
  }
  const auto part = [&](bool is_selected) {
    return is_selected != options.complement ? inside(*options.into, *mask)
                                             : outside(*options.into, *mask);
  };
  if (options.accumulate) {
    return ewise_add(options.replace ? part(true) : *options.into, product, *options.accumulate,
                     type);
  }
  return options.replace ? product : ewise_add(part(false), product, Operator::second, type);
}

Product multiply_built_in(const Matrix& a, const Matrix& b, const Matrix* mask, BuiltIn semiring,
                          const ProductOptions& options, std::optional<Type> type) {
  validate(a, b, mask, options);
  exec::Device& device = a.context().device();
  const Type result = type.value_or(default_type(semiring, a.type(), b.type()));
  const auto [left, right] = cast_both(a, b, result);
  const std::optional<Matrix> structure = structure_of(mask, options.mask_kind);
  Product product =
      compute(left, right, structure, built_in_kernels(device, semiring, result), options);
  const auto in_doubles = [&](const Matrix& first, const Matrix& second) {
    ProductOptions again = options;
    again.complement = false;
    return compute(first, second, product.matrix, built_in_kernels(device, semiring, Type::fp64),
                   again)
        .matrix;
  };
  refuse_overflow(product.matrix, result, semiring,
                  {left, right, options.plain ? a.shape().columns : a.shape().rows, in_doubles});
  product.matrix = accumulated(product.matrix.cast(result), structure, options, type);
  return product;
}

}  // namespace

std::string formula_of(const ProductOptions& options) {
  return std::string(options.plain ? "A" : "A'") + (options.transpose_b ? "B'" : "B");
}

void require_usable(const ProductOptions& options, bool has_mask, bool has_into) {
  const auto refuse = [](bool holds, const char* message) {
    if (holds) {
      throw InputError(message);
    }
  };
  refuse(options.complement && !has_mask, "--complement has no effect without --mask");
  refuse(options.mask_kind == MaskKind::valued && !has_mask,
         "--mask-kind has no effect without --mask");
  refuse(options.accumulate && !has_into,
         "--accumulate needs --into, the matrix to accumulate into");
  refuse(
      has_into && !options.accumulate && !has_mask,
      "--into has no effect without --accumulate or --mask, since the product replaces all of C");
  refuse(options.replace && !(has_mask && has_into),
         "--replace has no effect unless both --mask and --into are given");
}

Product detail::multiply(const Matrix& a, const Matrix& b, const Matrix* mask,
                         const SemiringKernels& kernels, const ProductOptions& options) {
  validate(a, b, mask, options);
  const std::optional<Matrix> structure = structure_of(mask, options.mask_kind);
  Product product = compute(a, b, structure, kernels, options);
  product.matrix = accumulated(product.matrix, structure, options, {});
  return product;
}

Product multiply(const Matrix& a, const Matrix& b, const Matrix& mask, BuiltIn semiring,
                 const ProductOptions& options, std::optional<Type> type) {
  return multiply_built_in(a, b, &mask, semiring, options, type);
}

Product multiply(const Matrix& a, const Matrix& b, BuiltIn semiring, const ProductOptions& options,
                 std::optional<Type> type) {
  return multiply_built_in(a, b, nullptr, semiring, options, type);
}

}  // namespace lockstep::sparse
