/// Finds the integer results that their type can't hold.
#pragma once

#include "lockstep/sparse/product.hpp"

namespace lockstep::sparse {

/// `c` is the product of `a` and `b` as its compiled semiring gave it, before the cast back to
/// their type, int32 or int64. Throws an `InputError` on all ranks that names a bad entry.
void refuse_overflow(const Matrix& c, BuiltIn semiring, const Matrix& a, const Matrix& b,
                     const ProductOptions& options);

}  // namespace lockstep::sparse
