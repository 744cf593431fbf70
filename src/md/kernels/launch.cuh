/// The GPU's schedule for item kernels and team kernels. A small system's step is bound by launch
/// latency, so each kernel is started early and waits on the GPU for the kernel before it
/// (programmatic dependent launch).
#pragma once

#include "exec/share.hpp"
#include "exec/team.hpp"
#include "lockstep/exec/cuda.cuh"
#include "md/kernels/launch.hpp"

namespace lockstep::md {

/// Blocks are small, so that a few thousand items spread over many multiprocessors.
inline constexpr int kItemThreads = 32;

/// With many items, blocks so small would be bound by the rate at which the GPU starts them.
inline constexpr int kManyItems = 1 << 16;
inline constexpr int kManyItemThreads = 128;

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
                      Arguments arguments, exec::Stream stream = exec::Stream::compute,
                      std::size_t shared_bytes = 0) {
  if (blocks == 0) {
    return;
  }
  cudaLaunchAttribute early{.id = cudaLaunchAttributeProgrammaticStreamSerialization};
  early.val.programmaticStreamSerializationAllowed = 1;
  const cudaLaunchConfig_t config{.gridDim = dim3(blocks),
                                  .blockDim = threads,
                                  .dynamicSmemBytes = shared_bytes,
                                  .stream = launcher.queue(stream),
                                  .attrs = &early,
                                  .numAttrs = may_start_early(kernel) ? 1U : 0U};
  void* address = &arguments;
  cudaLaunchKernelExC(&config, reinterpret_cast<const void*>(kernel), &address);
  exec::check_launch();
}

template <class Kernel>
__global__ __launch_bounds__(kManyItemThreads) void run_each(
    const __grid_constant__ Kernel kernel) {
  const auto i = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  wait_for_earlier_kernels();
  if (i < kernel.count()) {
    kernel(i);
  }
}

template <class Kernel>
void launch_items(exec::Cuda launcher, const Kernel& kernel) {
  const int threads = kernel.count() < kManyItems ? kItemThreads : kManyItemThreads;
  launch_dependent(launcher, run_each<Kernel>, exec::ceil_div(kernel.count(), threads),
                   dim3(threads), kernel);
}

template <class Kernel>
__global__ __launch_bounds__(Kernel::kThreads) void run_teams(
    const __grid_constant__ Kernel kernel) {
  // NOLINTNEXTLINE(*-avoid-c-arrays,*-non-const-global-variables): CUDA has no other form.
  extern __shared__ double2 team_memory[];
  wait_for_earlier_kernels();
  kernel(static_cast<int>(blockIdx.x), exec::Team{team_memory});
}

template <class Kernel>
void launch_teams(exec::Cuda launcher, const Kernel& kernel) {
  launch_dependent(launcher, run_teams<Kernel>, kernel.count(), dim3(Kernel::kThreads), kernel,
                   exec::Stream::compute, kernel.shared_bytes());
}

}  // namespace lockstep::md
