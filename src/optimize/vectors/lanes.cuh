/// The end of a chunk's sum on the GPU.
#pragma once

#include "lockstep/reduce/sums.cuh"
#include "optimize/vectors/linear_combination.hpp"

namespace lockstep::optimize {

/// Folds the lanes' sums in halves, as `fold_lanes` does on the host, and adds the result to
/// accumulator `slot` of `limbs`. The whole warp makes the call.
__device__ __forceinline__ void add_lanes(std::int64_t* limbs, int slot, double sum) {
#pragma unroll
  for (int half = kLanes / 2; half > 0; half /= 2) {
    sum += __shfl_xor_sync(exec::kWholeWarp, sum, half);
  }
  const std::size_t replica = slot * reduce::kReplicas + blockIdx.x % reduce::kReplicas;
  reduce::detail::warp_add(limbs + replica * reduce::kLimbs, threadIdx.x % kLanes == 0 ? sum : 0);
}

}  // namespace lockstep::optimize
