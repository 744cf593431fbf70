/// Runs kernels on the GPU.
#pragma once

#include <cuda_runtime.h>

#include <algorithm>
#include <cstdint>

#include "lockstep/exec/device.hpp"
#include "lockstep/exec/tiling.hpp"

namespace lockstep::exec {

inline constexpr int kWarp = 32;
/// The mask of all its lanes.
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

/// Every thread calls `body(x, lane, inside)`, so that whole warps can work together.
template <class Body>
__global__ __launch_bounds__(Body::kShape.lanes* Body::kShape.tile_sites,
                             Body::kShape.resident_tiles)  //
    void run_tiles(const __grid_constant__ Tiling tiling, const __grid_constant__ Body body) {
  Coords x;
  const bool inside = tiling.locate({blockIdx.x, blockIdx.y, blockIdx.z}, threadIdx.x, x);
  body(x, static_cast<int>(threadIdx.y), inside);
}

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

}  // namespace detail

/// The GPU launcher, with the members of `OpenMp`. Launches are queued, and return at once.
struct Cuda {
  Device* device;

  template <class Kernel>
  void for_each(std::int64_t count, const Kernel& kernel, Stream stream = Stream::compute) const {
    constexpr std::int64_t kMostBlocks = 1 << 30;
    if (count > 0) {
      const auto blocks = std::min((count - 1) / detail::kBlockThreads + 1, kMostBlocks);
      detail::run_items<<<static_cast<unsigned>(blocks), detail::kBlockThreads, 0, queue(stream)>>>(
          count, kernel);
      check_launch();
    }
  }

  template <class Kernel>
  void for_each_site(const Region& region, const Kernel& kernel,
                     Stream stream = Stream::compute) const {
    for_each_tile(region, detail::EachSite<Kernel>{kernel}, stream);
  }

  /// For kernels with a CUDA schedule of their own: see `detail::run_tiles`.
  template <class Body>
  void for_each_tile(const Region& region, const Body& body,
                     Stream stream = Stream::compute) const {
    if (volume(region.extent) > 0) {
      const Tiling tiling = make_tiling(region, Body::kShape);
      detail::run_tiles<<<dim3(tiling.blocks[0], tiling.blocks[1], tiling.blocks[2]),
                          dim3(Body::kShape.tile_sites, Body::kShape.lanes), 0, queue(stream)>>>(
          tiling, body);
      check_launch();
    }
  }

  [[nodiscard]] cudaStream_t queue(Stream stream) const {
    return static_cast<cudaStream_t>(device->native(stream));
  }
};

}  // namespace lockstep::exec
