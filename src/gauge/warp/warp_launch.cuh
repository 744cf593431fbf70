/// Runs a lattice kernel on the GPU with a warp for each site and lane.
#pragma once

#include "gauge/warp/warp_sites.cuh"
#include "lockstep/reduce/sums.cuh"

namespace lockstep::gauge {

/// A kernel of a large group whose `operator()` also takes a `WarpSite`.
template <class Kernel>
concept WarpKernel = (Kernel::LaneGroup::kColours >= kMinWarpColours);

/// A block takes all lanes of a compact tile of sites, whose links its warps share in L1. The
/// force is bound by the traffic through L1, and three blocks leave it the 80 registers that it
/// needs.
inline constexpr exec::Shape kWarpTile{.tile_sites = 2, .resident_tiles = 3, .row_sites = 2};

template <class Kernel>
__global__ __launch_bounds__(exec::kWarp* kWarpTile.tile_sites* Kernel::kShape.lanes,
                             kWarpTile.resident_tiles)  //
    void run_warps(const __grid_constant__ exec::Tiling tiling,
                   const __grid_constant__ Kernel kernel) {
  if (WarpSite x; tiling.locate({blockIdx.x, blockIdx.y, blockIdx.z}, threadIdx.y, x)) {
    kernel(x, static_cast<int>(threadIdx.z));
  }
}

template <class Kernel>
void launch_warps(const exec::Cuda& launcher, const exec::Region& region, const Kernel& kernel,
                  exec::Stream stream) {
  if (exec::volume(region.extent) > 0) {
    const exec::Tiling tiling = exec::make_tiling(region, kWarpTile);
    run_warps<<<dim3(tiling.blocks[0], tiling.blocks[1], tiling.blocks[2]),
                dim3(exec::kWarp, kWarpTile.tile_sites, Kernel::kShape.lanes), 0,
                launcher.queue(stream)>>>(tiling, kernel);
    exec::check_launch();
  }
}

/// Adds a kernel's terms to exact sums. Every thread of a warp has the same terms, and the first
/// one's count.
template <reduce::Slices Kept, class Kernel>
struct SumByWarps {
  static constexpr exec::Shape kShape = Kernel::kShape;
  Kernel kernel;
  std::int64_t* limbs;

  __device__ void operator()(const WarpSite& x, int lane) const {
    const auto terms = kernel(x, lane);
    reduce::detail::add_terms<Kept>(limbs, x, warp::lane() == 0 ? terms : decltype(terms){});
  }
};

}  // namespace lockstep::gauge
