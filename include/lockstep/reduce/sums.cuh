/// Exact sums over sites or items, on the GPU.
#pragma once

#include "lockstep/exec/cuda.cuh"
#include "lockstep/reduce/sums.hpp"

namespace lockstep::reduce {
namespace detail {

using exec::kWarp;
using exec::kWholeWarp;

/// The sum of a signed digit over the warp.
__device__ __forceinline__ std::int64_t warp_total(std::int64_t digit) {
#if __CUDA_ARCH__ >= 800
  const int low = __reduce_add_sync(kWholeWarp, static_cast<int>(digit & 0xffff));
  const int high = __reduce_add_sync(kWholeWarp, static_cast<int>(digit >> 16));
  return std::int64_t{high} * 0x10000 + low;
#else
  for (int distance = kWarp / 2; distance > 0; distance /= 2) {
    digit += __shfl_xor_sync(kWholeWarp, digit, distance);
  }
  return digit;
#endif
}

/// Adds each thread's value to the superaccumulator at `limbs + offset`. Each round sums the values
/// that share their first limb, and ends in three integer atomics. Values of similar size share
/// their limbs, so a warp mostly needs one round.
__device__ __forceinline__ void warp_add(std::int64_t* limbs, double value, int offset = 0) {
  Digits digits = digits_of(value);
  digits.first_limb += offset;
  const unsigned lane = threadIdx.x % kWarp;
  unsigned waiting = __ballot_sync(kWholeWarp, value != 0);
  while (waiting != 0) {
    const int limb = __shfl_sync(kWholeWarp, digits.first_limb, __ffs(waiting) - 1);
    const bool joins = digits.first_limb == limb;
    std::int64_t own = 0;
#pragma unroll
    for (unsigned i = 0; i < 3; ++i) {
      const std::int64_t total = warp_total(joins ? digits.values[i] : 0);
      own = lane == i ? total : own;
    }
    if (own != 0) {
      atomicAdd(reinterpret_cast<unsigned long long*>(limbs + limb + lane), own);
    }
    waiting &= ~__ballot_sync(kWholeWarp, joins);
  }
}

/// Adds each thread's terms, which belong to site `x`, to consecutive accumulators.
template <Slices Kept, std::size_t Count>
__device__ __forceinline__ void add_terms(std::int64_t* limbs, const exec::Coords& x,
                                          const std::array<double, Count>& terms) {
  const unsigned replica = (blockIdx.x + blockIdx.y + blockIdx.z) % kReplicas;
  constexpr int kTerms = Count;
  const int offset = Kept == Slices::apart ? x[exec::kTime] * (kTerms * kReplicas * kLimbs) : 0;
#pragma unroll
  for (unsigned i = 0; i < kTerms; ++i) {
    warp_add(limbs + (i * kReplicas + replica) * std::size_t{kLimbs}, terms[i], offset);
  }
}

template <Slices Kept, class Kernel>
struct AddSites {
  static constexpr exec::Shape kShape = Kernel::kShape;
  Kernel kernel;
  std::int64_t* limbs;

  __device__ __forceinline__ void operator()(const exec::Coords& x, int lane, bool inside) const {
    add_terms<Kept>(limbs, x, inside ? kernel(x, lane) : Terms<Kernel>{});
  }
};

/// Sums `kernel(i)`. The launch covers whole warps, and the threads past `count` add zero.
template <class Kernel>
struct AddItems {
  Kernel kernel;
  std::int64_t count;
  std::int64_t* limbs;

  __device__ __forceinline__ void operator()(std::int64_t i) const {
    warp_add(limbs + blockIdx.x % kReplicas * std::size_t{kLimbs}, i < count ? kernel(i) : 0.0);
  }
};

}  // namespace detail

/// Adds the double `kernel(i)`, for each i in [0, count), to accumulator `slot`.
template <class Kernel>
void add_items(const exec::Cuda& launcher, const Sums& sums, int slot, std::int64_t count,
               const Kernel& kernel) {
  launcher.for_each((count + exec::kWarp - 1) / exec::kWarp * exec::kWarp,
                    detail::AddItems<Kernel>{kernel, count, sums.limbs(slot)});
}

/// Adds the N terms of each `kernel(x, lane)` to the accumulators from `slot` on.
template <Slices Kept = Slices::together, class Kernel>
void add_sites(const exec::Cuda& launcher, const Sums& sums, int slot, const exec::Region& region,
               const Kernel& kernel) {
  launcher.for_each_tile(region, detail::AddSites<Kept, Kernel>{kernel, sums.limbs(slot)});
}

}  // namespace lockstep::reduce
