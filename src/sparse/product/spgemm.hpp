/// The masked sparse matrix product (SpGEMM) C<M> = A'B, as one dot product for each entry of the
/// mask. Every rank makes every call.
#pragma once

#include "lockstep/sparse/product.hpp"
#include "sparse/matrix/storage.hpp"

namespace lockstep::sparse {

using detail::SemiringKernels;

/// Dot products are bucketed in slabs of this many, which bounds their scratch memory.
inline constexpr Index kDotsPerSlab = Index{1} << 26;
inline constexpr Index kScratchBytesPerDot = 32;

/// A list of dot products: number e is that of A(:, a[e]) and B(:, b[e]).
struct DotList {
  Array a;
  Array b;

  [[nodiscard]] Index size() const { return a.size(); }
};

/// The result of each dot product of a list.
struct DotResults {
  Array values;  ///< All the bits of an absent result are zero.
  Array absent;  ///< 1 where the two columns share no row.
};

/// Computes this rank's list of dot products, with the work shared equally among all the ranks. The
/// operands must have the kernels' type if the kernels read values.
template <class Launcher>
DotResults dot_products(Launcher launcher, const Matrix& a_matrix, const Matrix& b_matrix,
                        DotList list, const SemiringKernels& kernels, const Sharing& sharing,
                        Workload& workload);

/// C<mask> = A'B, for operands whose shapes and types have been checked.
template <class Launcher>
Product masked_spgemm(Launcher launcher, const Matrix& a, const Matrix& b, const Matrix& mask,
                      const SemiringKernels& kernels, const ProductOptions& options);

/// Decides whether every rank copies the whole operands. `b` is null if both operands are `a`.
/// Throws an `InputError` if `sharing` demands copies that don't fit.
bool should_replicate(const MatrixData& a, const MatrixData* b, const Sharing& sharing);

}  // namespace lockstep::sparse
