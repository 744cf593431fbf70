/// Launches the product's kernels on the GPU: one for each bucket.
#pragma once

#include "lockstep/exec/cuda.cuh"
#include "lockstep/sparse/kernels/look_up.cuh"
#include "lockstep/sparse/kernels/merge.cuh"

namespace lockstep::sparse::detail {

template <class S, class Index>
struct StepThrough {
  Batch batch;

  __device__ __forceinline__ void operator()(std::int64_t n) const {
    const Offset entry = batch.order[batch.buckets[kBothShort] + n];
    step_through(Sides<S, Index>(batch, batch.jobs[entry])).store(batch, entry);
  }
};

template <class S, class Index>
void run_buckets_on_gpu(exec::Device& device, const Batch& batch) {
  const exec::Cuda cuda{&device};
  cudaStream_t stream = cuda.queue(exec::Stream::compute);
  constexpr std::array<int, kTiers> kThreads{64, 128, 512, kMaxLookUpThreads};
  constexpr std::array<int, kTiers> kKilobytes{4, 13, 64, 160};
  int ordinal = 0;
  int most_bytes = 0;
  cudaGetDevice(&ordinal);
  cudaDeviceGetAttribute(&most_bytes, cudaDevAttrMaxSharedMemoryPerBlockOptin, ordinal);
  cudaFuncSetAttribute(look_up<S, Index>, cudaFuncAttributeMaxDynamicSharedMemorySize, most_bytes);
  for (int tier = kTiers - 1; tier >= 0; --tier) {
    if (const Offset tasks = batch.tiers[tier + 1] - batch.tiers[tier]; tasks > 0) {
      const int bytes = std::min(kKilobytes.at(tier) * 1024, most_bytes);
      look_up<S, Index>
          <<<tasks, kThreads.at(tier), bytes, stream>>>(batch, batch.tiers[tier], bytes);
    }
  }
  if (const Offset count = batch.buckets[kMerge + 1] - batch.buckets[kMerge]; count > 0) {
    merge<S, Index><<<(count - 1) / kMergeWarps + 1, kMergeWarps * kLanes, 0, stream>>>(batch);
  }
  exec::check_launch();
  cuda.for_each(batch.buckets[kBothShort + 1] - batch.buckets[kBothShort],
                StepThrough<S, Index>{batch});
}

template <Semiring S>
void run_on_gpu(exec::Device& device, const Batch& batch) {
  (batch.index_bytes == 4 ? run_buckets_on_gpu<S, std::uint32_t>
                          : run_buckets_on_gpu<S, std::uint64_t>)(device, batch);
}

}  // namespace lockstep::sparse::detail
