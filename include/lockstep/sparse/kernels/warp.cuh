/// Sums that the lanes of a warp form together.
#pragma once

#include "lockstep/exec/cuda.cuh"
#include "lockstep/sparse/kernels/dot.hpp"

namespace lockstep::sparse::detail {

using exec::kWarp;
using exec::kWholeWarp;
static_assert(kLanes == kWarp);

/// Whether a lane's sum ends the dot product. The whole warp calls it.
template <class S>
__device__ __forceinline__ bool warp_is_done(const Sum<S>& sum) {
  return (kHasTerminal<S> || kTakesFirst<S>) && __any_sync(kWholeWarp, sum.is_final());
}

/// The sum over the warp, in every lane.
template <class S>
__device__ __forceinline__ Sum<S> warp_total(Sum<S> sum) {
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
