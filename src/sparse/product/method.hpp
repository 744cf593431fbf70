/// Chooses between dot products and Gustavson's method, and runs the one chosen. Every rank makes
/// every call.
#pragma once

#include "sparse/product/spgemm.hpp"

namespace lockstep::sparse {

/// Computes A'B, or AB with `options.plain`, for operands whose shapes and types have been checked.
/// The mask is structural, and may be null.
Product multiply_by_best_method(const Matrix& a, const Matrix& b, const Matrix* mask,
                                const SemiringKernels& kernels, const ProductOptions& options);

}  // namespace lockstep::sparse
