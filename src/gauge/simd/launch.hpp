/// Launches and sums lattice kernels on either back end. On x86 processors, simd_launch.hpp
/// overloads both functions for the kernels that can work on several sites at once. On the GPU,
/// the kernels of a large group run with a warp for each link.
#pragma once

#include "lockstep/exec/launch.hpp"
#include "lockstep/reduce/sums.hpp"

#ifdef __CUDACC__
#include "gauge/warp/warp_launch.cuh"
#include "lockstep/reduce/sums.cuh"
#elif defined(__x86_64__)
#define LOCKSTEP_GAUGE_SIMD
#include "gauge/simd/simd_launch.hpp"
#endif

namespace lockstep::gauge {

/// Calls `kernel(x, lane)` for each site of the region and each of the kernel's lanes.
template <class Launcher, class Kernel>
void launch_sites(const Launcher& launcher, const exec::Region& region, const Kernel& kernel,
                  exec::Stream stream) {
#ifdef __CUDACC__
  if constexpr (WarpKernel<Kernel>) {
    launch_warps(launcher, region, kernel, stream);
  } else
#endif
  {
    launcher.for_each_site(region, kernel, stream);
  }
}

/// Adds the terms that those calls return to the accumulators from `slot` on, exactly.
template <reduce::Slices Kept = reduce::Slices::together, class Kernel>
void sum_sites(const exec::OpenMp& launcher, const reduce::Sums& sums, int slot,
               const exec::Region& region, const Kernel& kernel) {
  reduce::add_sites<Kept>(launcher, sums, slot, region, kernel);
}

/// The same on the GPU. Like the members of `exec::Cuda`, it is defined for nvcc alone.
template <reduce::Slices Kept = reduce::Slices::together, class Kernel>
void sum_sites(const exec::Cuda& launcher, const reduce::Sums& sums, int slot,
               const exec::Region& region, const Kernel& kernel);

#ifdef __CUDACC__
template <reduce::Slices Kept, class Kernel>
void sum_sites(const exec::Cuda& launcher, const reduce::Sums& sums, int slot,
               const exec::Region& region, const Kernel& kernel) {
  if constexpr (WarpKernel<Kernel>) {
    launch_warps(launcher, region, SumByWarps<Kept, Kernel>{kernel, sums.limbs(slot)},
                 exec::Stream::compute);
  } else {
    reduce::add_sites<Kept>(launcher, sums, slot, region, kernel);
  }
}
#endif

}  // namespace lockstep::gauge
