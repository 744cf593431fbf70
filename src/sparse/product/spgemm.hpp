/// The masked sparse matrix product (SpGEMM) C<M> = A'B, as one dot product for each entry of the
/// mask. Every rank makes every call.
#pragma once

#include <array>

#include "lockstep/sparse/kernels/semiring_kernels.hpp"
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

/// Finding and bucketing a dot product costs about as much as looking up this many rows.
inline constexpr Index kWorkPerDot = 32;

inline detail::OperandView view_of(const Csc& columns) {
  return {columns.rows.data<void>(), columns.values.data<void>(), columns.values.view().constant};
}

/// An operand without its values if the kernels read none, so that no values cross the network.
inline MatrixData operand_to_send(const SemiringKernels& kernels, MatrixData matrix) {
  if (!kernels.reads_values) {
    matrix.local.values = Array::constant(matrix.local.size(), 0);
  }
  return matrix;
}

/// Whether a matrix has entries, and one in every place.
inline bool is_full(const MatrixData& matrix) {
  const Shape shape = matrix.shape;
  return matrix.entry_count > 0 && matrix.entry_count / shape.rows == shape.columns;
}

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
  static constexpr int kDense = detail::kLookup + 1;

  /// The number of dot products in each bucket, with all the tiers of lookups as one, and then of
  /// those with a dense operand.
  std::array<Index, kDense + 1> dots{};
  Index work = 0;
};

/// How one product is computed, and what has been done for it.
struct DotRun {
  SemiringKernels kernels;
  ProductOptions options;
  BucketCounts counts;
  Workload workload;
  Index inner = 0;        ///< The operands' rows, or 0 if no dense kernel is to be used.
  bool are_full = false;  ///< Whether both operands are.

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

/// The entries whose flags in `absent` are not set. The call involves no other rank.
template <class Launcher>
Coo without_absent(Launcher launcher, const Coo& entries, const Array& absent);

/// The mask of all pairs of a column of A and one of B that have entries. It is refused unless each
/// pair can have `bytes` of memory.
template <class Launcher>
Matrix all_pairs(Launcher launcher, const Matrix& a, const Matrix& b, Index bytes);

/// Throws an `InputError` if an option needs a mask or a matrix C that the product doesn't have.
void require_usable(const ProductOptions& options, bool has_mask, bool has_into);

/// "A'B", "AB", "A'B'" or "AB'".
std::string formula_of(const ProductOptions& options);

/// C<mask> = A'B, for a structural mask and operands whose shapes and types have been checked.
template <class Launcher>
Product masked_spgemm(Launcher launcher, const Matrix& a, const Matrix& b, const Matrix& mask,
                      const SemiringKernels& kernels, const ProductOptions& options);

/// Decides whether every rank copies the whole operands. `b` is null if both operands are `a`.
/// Throws an `InputError` if `sharing` demands copies that don't fit.
bool should_replicate(const MatrixData& a, const MatrixData* b, const Sharing& sharing);

}  // namespace lockstep::sparse
