/// Detects integer overflow in a product over a built-in semiring.
#pragma once

#include <cstdint>
#include <functional>

#include "lockstep/sparse/product.hpp"

namespace lockstep::sparse {

/// What a product was computed from.
struct Factors {
  Matrix a;
  Matrix b;
  std::uint64_t inner;  ///< The dimension that is summed over.
  /// Computes the same product in doubles, from matrices that have the patterns of A and B.
  std::function<Matrix(const Matrix&, const Matrix&)> in_doubles;
};

/// Throws an `InputError` on all ranks that names an entry of `c` which an integer `type` can't
/// hold. `c` is the product before its cast to that type.
void refuse_overflow(const Matrix& c, Type type, BuiltIn semiring, const Factors& factors);

}  // namespace lockstep::sparse
