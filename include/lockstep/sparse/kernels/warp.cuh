/// Reductions of a dot product's partial sums across the lanes of a warp.
#pragma once

#include "lockstep/exec/cuda.cuh"
#include "lockstep/sparse/kernels/dot.hpp"

namespace lockstep::sparse::detail {

using exec::kWarp;
using exec::kWholeWarp;
static_assert(kLanes == kWarp);

/// Whether any lane's sum has reached a terminal value. The whole warp must call this function.
template <class S>
__device__ __forceinline__ bool warp_is_done(const Accumulator<S>& sum) {
  return (kHasTerminal<S> || kTakesFirst<S>) && __any_sync(kWholeWarp, sum.is_final());
}

/// Adds the lanes' sums by a butterfly reduction, and returns the total in every lane.
template <class S>
__device__ __forceinline__ Accumulator<S> warp_total(Accumulator<S> sum) {
  using Value = typename S::Value;
  using Shuffled = decltype(+sum.value);  // There is no shuffle of bool.
  const unsigned found = __ballot_sync(kWholeWarp, sum.found);
  if constexpr (kTakesFirst<S>) {
    sum.value = static_cast<Value>(__shfl_sync(kWholeWarp, Shuffled{sum.value}, __ffs(found) - 1));
#if __CUDA_ARCH__ >= 800
  } else if constexpr (std::derived_from<S, Plus<std::int32_t>>) {
    sum.value = __reduce_add_sync(kWholeWarp, sum.value);
#endif

  } else if (found != 0) {
    LOCKSTEP_UNROLL
    for (unsigned offset = kLanes / 2; offset > 0; offset /= 2) {
      sum.value = S::add(
          sum.value, static_cast<Value>(__shfl_xor_sync(kWholeWarp, Shuffled{sum.value}, offset)));
    }
  }
  return {sum.value, found != 0};
}

}  // namespace lockstep::sparse::detail
