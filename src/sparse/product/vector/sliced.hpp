/// Columns in the sliced form that `lockstep/sparse/kernels/sliced.hpp` describes, and their
/// product with a vector.
#pragma once

#include "lockstep/sparse/vector.hpp"
#include "sparse/product/spgemm.hpp"

namespace lockstep::sparse {

/// A rank's columns. The arrays are those of `detail::SlicedProduct`.
struct SlicedColumns {
  Array used_rows;  ///< The rows that have entries, from the most used to the least.
  Array slice_starts;
  Array lengths;
  Array chunks;
  Array rows;  ///< Offsets in `used_rows`.
  Array values;
  Array first_chunks;  ///< Of each slot, and then their number.
};

/// The rows of `columns` are below `row_count`. The call involves no other rank.
template <class Launcher>
SlicedColumns slice_columns(Launcher launcher, const Csc& columns, Index row_count);

/// The dot product of each slot with x, which has a value for each of the `used_rows`. If x has no
/// flags, none of its values is absent, and the result has no flags either: an empty slot gives 0.
/// The call involves no other rank.
template <class Launcher>
DotResults multiply_sliced(Launcher launcher, const SlicedColumns& a, const DotResults& x,
                           const SemiringKernels& kernels);

struct detail::SlicedData {
  Matrix matrix;         ///< The matrix whose columns give the entries of a product.
  SlicedColumns sliced;  ///< Without its empty columns.
  Matrix pattern;        ///< A row with an entry for each column that has any.
};

template <class Launcher>
detail::SlicedData slice_matrix(Launcher launcher, const Matrix& matrix);

/// The product with a vector of the kernels' type. Without `x`, it is the product with a full
/// vector whose every value has the bits `constant`. Every rank makes the call.
template <class Launcher>
Vector multiply_vector(Launcher launcher, const detail::SlicedData& a, const Vector* x,
                       Word constant, const SemiringKernels& kernels);

/// This rank's `count` highest entries. Their values are the complements of their `ordered_bits`.
template <class Launcher>
Coo own_top_entries(Launcher launcher, const Vector& x, Index count);

}  // namespace lockstep::sparse
