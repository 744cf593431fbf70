/// Runs kernels on the GPU.
#pragma once

#include <cuda_runtime.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <numeric>
#include <vector>

#include "lockstep/exec/buffer.hpp"
#include "lockstep/exec/cuda.hpp"
#include "lockstep/exec/tiling.hpp"

namespace lockstep::exec {

/// The mask of all of a warp's lanes.
inline constexpr unsigned kWholeWarp = ~0U;

/// Throws if the last launch failed.
void check_launch();

namespace detail {

inline constexpr int kBlockThreads = 256;

template <class Kernel>
__global__ __launch_bounds__(kBlockThreads) void run_items(std::int64_t count,
                                                           const __grid_constant__ Kernel kernel) {
  const std::int64_t stride = std::int64_t{gridDim.x} * kBlockThreads;
  for (auto i = std::int64_t{blockIdx.x} * kBlockThreads + threadIdx.x; i < count; i += stride) {
    kernel(i);
  }
}

/// Every thread calls `body(x, lane, inside)`, even a thread outside the region, so that whole
/// warps can work together.
template <class Body>
__global__ __launch_bounds__(Body::kShape.lanes* Body::kShape.tile_sites,
                             Body::kShape.resident_tiles)  //
    void run_tiles(const __grid_constant__ Tiling tiling, const __grid_constant__ Body body) {
  Coords x;
  const bool inside = tiling.locate({blockIdx.x, blockIdx.y, blockIdx.z}, threadIdx.x, x);
  body(x, static_cast<int>(threadIdx.y), inside);
}

/// Adapts a site kernel to `run_tiles`, by skipping the threads outside the region.
template <class Kernel>
struct EachSite {
  static constexpr Shape kShape = Kernel::kShape;
  Kernel kernel;

  __device__ __forceinline__ void operator()(const Coords& x, int lane, bool inside) const {
    if (inside) {
      kernel(x, lane);
    }
  }
};

inline constexpr int kFoldThreads = 256;
inline constexpr std::uint64_t kMaxFoldBlocks = 4096;

/// Reduces `kernel(i)` with `operation`, and leaves one partial result for each block.
template <class Operation, class Kernel>
__global__ __launch_bounds__(kFoldThreads) void fold_items(std::uint64_t count, Operation operation,
                                                           const __grid_constant__ Kernel kernel,
                                                           std::uint64_t* partials) {
  __shared__ std::array<std::uint64_t, kFoldThreads / kWarp> of_warps;
  std::uint64_t partial = 0;
  for (std::uint64_t i = std::uint64_t{blockIdx.x} * kFoldThreads + threadIdx.x; i < count;
       i += std::uint64_t{gridDim.x} * kFoldThreads) {
    partial = operation(partial, kernel(i));
  }
  for (int offset = kWarp / 2; offset > 0; offset /= 2) {
    partial = operation(partial, __shfl_xor_sync(kWholeWarp, partial, offset));
  }
  if (threadIdx.x % kWarp == 0) {
    of_warps[threadIdx.x / kWarp] = partial;
  }
  __syncthreads();
  if (threadIdx.x == 0) {
    for (std::uint64_t warp = 1; warp < of_warps.size(); ++warp) {
      partial = operation(partial, of_warps[warp]);
    }
    partials[blockIdx.x] = partial;
  }
}

}  // namespace detail

template <class Kernel>
void Cuda::for_each(std::int64_t count, const Kernel& kernel, Stream stream) const {
  constexpr std::int64_t kMaxBlocks = 1 << 30;
  if (count > 0) {
    const auto blocks = std::min((count - 1) / detail::kBlockThreads + 1, kMaxBlocks);
    detail::run_items<<<static_cast<unsigned>(blocks), detail::kBlockThreads, 0, queue(stream)>>>(
        count, kernel);
    check_launch();
  }
}

template <class Operation, class Kernel>
std::uint64_t Cuda::fold(std::uint64_t count, Operation operation, const Kernel& kernel) const {
  const Buffer<std::uint64_t> partials(
      *device, std::min(count / detail::kFoldThreads + 1, detail::kMaxFoldBlocks), Memory::pooled);
  detail::fold_items<<<static_cast<unsigned>(partials.size()), detail::kFoldThreads, 0,
                       queue(Stream::compute)>>>(count, operation, kernel, partials.data());
  check_launch();
  const std::vector<std::uint64_t> words = partials.download();
  return std::accumulate(words.begin(), words.end(), std::uint64_t{0}, operation);
}

template <class Kernel>
void Cuda::for_each_site(const Region& region, const Kernel& kernel, Stream stream) const {
  for_each_tile(region, detail::EachSite<Kernel>{kernel}, stream);
}

template <class Body>
void Cuda::for_each_tile(const Region& region, const Body& body, Stream stream) const {
  if (volume(region.extent) > 0) {
    const Tiling tiling = make_tiling(region, Body::kShape);
    detail::run_tiles<<<dim3(tiling.blocks[0], tiling.blocks[1], tiling.blocks[2]),
                        dim3(Body::kShape.tile_sites, Body::kShape.lanes), 0, queue(stream)>>>(
        tiling, body);
    check_launch();
  }
}

}  // namespace lockstep::exec
