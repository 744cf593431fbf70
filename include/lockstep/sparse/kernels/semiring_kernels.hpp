/// All the kernels that depend on the semiring, with its C++ type erased.
#pragma once

#include "lockstep/sparse/kernels/buckets.hpp"
#include "lockstep/sparse/kernels/dense.hpp"
#include "lockstep/sparse/kernels/gustavson.hpp"
#include "lockstep/sparse/kernels/sliced.hpp"

namespace lockstep::sparse::detail {

/// A semiring's kernels for one back end.
struct SemiringKernels {
  Type type;          ///< The type of the operands and of the result.
  bool reads_values;  ///< False if the semiring uses the operands' structure alone.
  void (*sparse_dots)(exec::Device&, const BucketedDots&);
  void (*full_dots)(exec::Device&, const FullDots&);
  void (*bitmap_dots)(exec::Device&, const BitmapDots&);
  void (*numeric_pass)(exec::Device&, const NumericPass&);
  void (*vector_product)(exec::Device&, const SlicedProduct&);
};

}  // namespace lockstep::sparse::detail
