/// Launches the dot products' kernels on the GPU, one for each bucket, and lists all its kernels.
#pragma once

#include "lockstep/exec/cuda.cuh"
#include "lockstep/sparse/kernels/dense.cuh"
#include "lockstep/sparse/kernels/gustavson.cuh"
#include "lockstep/sparse/kernels/lookup.cuh"
#include "lockstep/sparse/kernels/merge.cuh"
#include "lockstep/sparse/kernels/semiring_kernels.hpp"

namespace lockstep::sparse::detail {

/// The kernel of the bucket `kBothShort`: one thread for each dot product.
template <class S, class Row>
struct TwoPointerDots {
  BucketedDots dots;

  __device__ __forceinline__ void operator()(std::int64_t n) const {
    const Offset entry = dots.order[dots.bucket_starts[kBothShort] + n];
    two_pointer_dot(ColumnPair<S, Row>(dots, dots.extents[entry])).store(dots, entry);
  }
};

/// A kernel's last blocks leave most of the GPU idle, for up to milliseconds. So the kernels
/// alternate between two streams, and each begins while the one before it drains.
template <class S, class Row>
void run_buckets(exec::Cuda cuda, const BucketedDots& dots) {
  using exec::Stream;
  const auto make_wait = [event = cuda.device->make_event()](Stream waiting, Stream awaited) {
    event->record(awaited);
    event->hold(waiting);
  };
  auto next_stream = [&cuda, launches = 0]() mutable {
    return cuda.queue(launches++ % 2 == 0 ? Stream::compute : Stream::auxiliary);
  };
  // Each tier's threads and shared memory for a block.
  constexpr std::array<int, kTiers> kThreads{64, 128, 512, kMaxLookupThreads};
  constexpr std::array<int, kTiers> kKilobytes =
      kNeedsOrder<S> ? std::array{6, 26, 110, 226} : std::array{4, 13, 64, 160};
  int ordinal = 0;
  int max_shared_bytes = 0;
  cudaGetDevice(&ordinal);
  cudaDeviceGetAttribute(&max_shared_bytes, cudaDevAttrMaxSharedMemoryPerBlockOptin, ordinal);
  cudaFuncSetAttribute(look_up<S, Row>, cudaFuncAttributeMaxDynamicSharedMemorySize,
                       max_shared_bytes);
  make_wait(Stream::auxiliary, Stream::compute);
  for (int tier = kTiers - 1; tier >= 0; --tier) {
    if (const Offset groups = dots.tier_starts[tier + 1] - dots.tier_starts[tier]; groups > 0) {
      // A block leaves room for the others that bring a multiprocessor to its number of threads.
      const int share = max_shared_bytes / 1024 / (kMaxLookupThreads / kThreads.at(tier));
      const int bytes = std::min(kKilobytes.at(tier), share) * 1024;
      look_up<S, Row><<<groups, kThreads.at(tier), bytes, next_stream()>>>(
          dots, dots.tier_starts[tier], bytes);
    }
  }
  if (const Offset count = dots.bucket_starts[kMerge + 1] - dots.bucket_starts[kMerge]; count > 0) {
    merge<S, Row><<<(count - 1) / kMergeWarps + 1, kMergeWarps * kLanes, 0, next_stream()>>>(dots);
  }
  exec::check_launch();
  cuda.for_each(dots.bucket_starts[kBothShort + 1] - dots.bucket_starts[kBothShort],
                TwoPointerDots<S, Row>{dots});
  make_wait(Stream::compute, Stream::auxiliary);
}

template <Semiring S>
void run_on_gpu(exec::Device& device, const BucketedDots& dots) {
  const exec::Cuda cuda{&device};
  dots.index_bytes == 4 ? run_buckets<S, std::uint32_t>(cuda, dots)
                        : run_buckets<S, std::uint64_t>(cuda, dots);
}

/// Instantiates the GPU's kernels for a semiring.
template <Semiring S>
SemiringKernels kernels_of(exec::Cuda /*launcher*/) {
  return {type_of<typename S::Value>(),  kReadsValues<S>,       run_on_gpu<S>,
          full_dots_on_gpu<S>,           bitmap_dots_on_gpu<S>, numeric_pass_on_gpu<S>,
          multiply_sliced<S, exec::Cuda>};
}

}  // namespace lockstep::sparse::detail
