/// The product C = AB by Gustavson's method, a column at a time. Every rank makes every call.
///
/// The ranks cut B's columns into ranges with equally many terms, and each fetches the columns of A
/// that its range needs. So C, which is usually far larger than A and B, is never sent.
#pragma once

#include "sparse/product/spgemm.hpp"

namespace lockstep::sparse {

/// The number of terms of AB, which is its number of multiplications.
template <class Launcher>
Index count_terms(Launcher launcher, const Matrix& a, const Matrix& b);

/// Computes AB at the entries of a structural mask, or with `options.complement` at all others. The
/// mask may be null. A result that is too large is refused before its values are computed.
template <class Launcher>
Product gustavson_spgemm(Launcher launcher, const Matrix& a, const Matrix& b, const Matrix* mask,
                         const SemiringKernels& kernels, const ProductOptions& options);

/// The entries of a product that a rank is about to hold.
struct ResultSize {
  Index own;
  Index entry_bytes;
  const char* qualifier;  ///< Such as "at least ", if the count isn't exact.
};

/// Throws an `InputError` on all ranks, with the size, unless every rank has room for its entries.
void require_room_for_result(const comm::Context& context, const ResultSize& size);

}  // namespace lockstep::sparse
