/// Detects integer overflow in a product over a built-in semiring.
#pragma once

#include "lockstep/sparse/product.hpp"

namespace lockstep::sparse {

/// Throws an `InputError` on all ranks that names an entry of the product which its type can't
/// hold. `a` and `b` are int32 or int64, and `c` is their product before its cast back to that
/// type.
void refuse_overflow(const Matrix& c, BuiltIn semiring, const Matrix& a, const Matrix& b,
                     const ProductOptions& options);

}  // namespace lockstep::sparse
