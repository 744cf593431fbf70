/// Runs team kernels on the GPU.
#pragma once

#include "lockstep/exec/cuda.cuh"
#include "potts/teams/teams.hpp"

namespace lockstep::potts {

using exec::kWarp;

/// Runs a team kernel with one warp for each item, and with scratch in shared memory.
template <int kScratch, class Kernel>
struct WarpTeams {
  struct Team {
    float* scratch;

    template <int kSteps, class Step>
    __device__ __forceinline__ void each(const Step& step) const {
#pragma unroll
      for (int first = 0; first < kSteps; first += kWarp) {
        if (const int k = first + static_cast<int>(threadIdx.x % kWarp); k < kSteps) {
          step(k);
        }
      }
      __syncwarp();
    }
  };

  Kernel kernel;

  __device__ __forceinline__ void operator()(std::int64_t thread) const {
    // NOLINTNEXTLINE(modernize-avoid-c-arrays)
    __shared__ float blocks[exec::detail::kBlockThreads / kWarp][kScratch];
    kernel(thread / kWarp, Team{blocks[threadIdx.x / kWarp]});
  }
};

template <>
struct Teams<exec::Cuda> {
  template <int kScratch, class Kernel>
  static void for_each(const exec::Cuda& launcher, std::int64_t count, const Kernel& kernel) {
    launcher.for_each(count * kWarp, WarpTeams<kScratch, Kernel>{kernel});
  }
};

}  // namespace lockstep::potts
