/// The masked sparse matrix product (SpGEMM) C<M> = A'B, as one dot product for each entry of the
/// mask. Every rank makes every call.
#pragma once

#include <array>

#include "lockstep/sparse/product.hpp"
#include "sparse/matrix/storage.hpp"

namespace lockstep::sparse {

using detail::SemiringKernels;

/// Dot products are bucketed in slabs of this many, which bounds their scratch memory. A slab takes
/// the CPU seconds, so its slabs are smaller, and show progress.
inline Index dots_per_slab(const exec::Device& device) {
  return Index{1} << (device.backend() == exec::Backend::cuda ? 26 : 22);
}
inline constexpr Index kScratchBytesPerDot = 32;

/// A list of dot products: number e is that of A(:, a[e]) and B(:, b[e]).
struct DotList {
  Array a;
  Array b;

  [[nodiscard]] Index size() const { return a.size(); }
  [[nodiscard]] DotList slice(Index begin, Index end) const {
    return {a.slice(begin, end), b.slice(begin, end)};
  }
};

/// The result of each dot product of a list.
struct DotResults {
  Array values;  ///< All the bits of an absent result are zero.
  Array absent;  ///< 1 where the two columns share no row.

  [[nodiscard]] DotResults slice(Index begin, Index end) const {
    return {values.slice(begin, end), absent.slice(begin, end)};
  }
};

inline DotResults allocate_results(exec::Device& device, Index size, Type type) {
  return {Array(device, size, value_width(type)), Array(device, size, 1)};
}

/// The work that one rank has done.
struct BucketCounts {
  /// The number of dot products in each bucket, with all the tiers of lookups as one.
  std::array<Index, detail::kLookup + 1> dots{};
  Index work = 0;
};

/// How one product is computed, and what has been done for it.
struct DotRun {
  SemiringKernels kernels;
  ProductOptions options;
  BucketCounts counts;
  Workload workload;

  /// Shows that so many batches are done.
  void report(Index done, Index total) const;
  /// The workload, with the counts of all ranks.
  [[nodiscard]] Workload summed_workload(const comm::Communicator& ranks) const;
};

/// Computes dot products whose columns are all in `a` and `b`. The last kernels are only queued.
/// The call involves no other rank.
template <class Launcher>
void compute_dots(Launcher launcher, const Csc& a, const Csc& b, const DotList& list,
                  const DotResults& results, DotRun& run);

/// Computes this rank's list of dot products, with the work shared equally among all the ranks. The
/// operands must have the kernels' type if the kernels read values.
template <class Launcher>
DotResults dot_products(Launcher launcher, const Matrix& a_matrix, const Matrix& b_matrix,
                        DotList list, DotRun& run);

/// C<mask> = A'B, for operands whose shapes and types have been checked.
template <class Launcher>
Product masked_spgemm(Launcher launcher, const Matrix& a, const Matrix& b, const Matrix& mask,
                      const SemiringKernels& kernels, const ProductOptions& options);

/// Decides whether every rank copies the whole operands. `b` is null if both operands are `a`.
/// Throws an `InputError` if `sharing` demands copies that don't fit.
bool should_replicate(const MatrixData& a, const MatrixData* b, const Sharing& sharing);

}  // namespace lockstep::sparse
