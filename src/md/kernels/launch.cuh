/// The GPU's schedule for item kernels. A small system's step is bound by launch latency, so each
/// kernel is started early and waits on the GPU for the kernel before it (programmatic dependent
/// launch).
#pragma once

#include "exec/share.hpp"
#include "lockstep/exec/cuda.cuh"
#include "md/kernels/launch.hpp"

namespace lockstep::md {

/// Blocks are small, so that a few thousand items spread over many multiprocessors.
inline constexpr int kItemThreads = 32;

/// A kernel must call this before it touches any memory that an earlier kernel touches.
__device__ __forceinline__ void wait_for_earlier_kernels() {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
}

template <class Arguments>
bool may_start_early(void (*kernel)(Arguments)) {
  cudaFuncAttributes attributes{};
  cudaFuncGetAttributes(&attributes, kernel);
  int driver = 0;
  cudaDriverGetVersion(&driver);
  return allows_dependent_launch(attributes.ptxVersion, driver);
}

/// Queues a kernel that calls `wait_for_earlier_kernels`, as a dependent launch where possible.
template <class Arguments>
void launch_dependent(exec::Cuda launcher, void (*kernel)(Arguments), int blocks, dim3 threads,
                      Arguments arguments) {
  if (blocks == 0) {
    return;
  }
  cudaLaunchAttribute early{.id = cudaLaunchAttributeProgrammaticStreamSerialization};
  early.val.programmaticStreamSerializationAllowed = 1;
  const cudaLaunchConfig_t config{.gridDim = dim3(blocks),
                                  .blockDim = threads,
                                  .stream = launcher.queue(exec::Stream::compute),
                                  .attrs = &early,
                                  .numAttrs = may_start_early(kernel) ? 1U : 0U};
  void* address = &arguments;
  cudaLaunchKernelExC(&config, reinterpret_cast<const void*>(kernel), &address);
  exec::check_launch();
}

template <class Kernel>
__global__ __launch_bounds__(kItemThreads) void run_each(const __grid_constant__ Kernel kernel) {
  const auto i = static_cast<int>(blockIdx.x * kItemThreads + threadIdx.x);
  wait_for_earlier_kernels();
  if (i < kernel.count()) {
    kernel(i);
  }
}

template <class Kernel>
void launch_items(exec::Cuda launcher, const Kernel& kernel) {
  launch_dependent(launcher, run_each<Kernel>, exec::ceil_div(kernel.count(), kItemThreads),
                   dim3(kItemThreads), kernel);
}

}  // namespace lockstep::md
