/// The GPU's launches. A small system's step is bound by their latency, so each kernel lets the
/// next one start early and wait on the GPU, where the hardware can (programmatic dependent
/// launch).
#include <cstdlib>

#include "lockstep/exec/cuda.cuh"
#include "md/gpu_tiles.cuh"
#include "md/kernels.hpp"

namespace lockstep::md {
namespace {

/// Few, so that a few thousand items spread over many multiprocessors.

/// Nothing that an earlier kernel writes may be touched before this.
__device__ __forceinline__ void follow_earlier_kernels(int mode) {
#if __CUDA_ARCH__ >= 900
  if (mode == 2)
    asm volatile("griddepcontrol.launch_dependents;");
  asm volatile("griddepcontrol.wait;" ::: "memory");
  if (mode == 3)
    asm volatile("griddepcontrol.launch_dependents;");
#endif
}

template <class Pass, int kResident, int kStripWarps>
__global__ __launch_bounds__(kBlockAtoms* kStripWarps, kResident * 4 / kStripWarps) void run_strips(
    const __grid_constant__ Strips<Pass> strips, int mode) {
  __shared__ std::array<WarpSpace<Pass>, kStripWarps> columns;
  const auto own = static_cast<int>(blockIdx.x * kStripWarps + threadIdx.y);
  follow_earlier_kernels(mode);
  if (own < strips.grid.own_strips()) {
    WarpStrip<Pass>(strips, columns[threadIdx.y], own).run();
  }
}

template <class Items>
__global__ __launch_bounds__(128) void run_each(const __grid_constant__ Items items, int mode) {
  const auto i = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  follow_earlier_kernels(mode);
  if (i < items.count()) {
    items(i);
  }
}

int knob(const char* name, int otherwise) { return getenv(name) ? atoi(getenv(name)) : otherwise; }

template <class Arguments>
void start(exec::Device& device, void (*kernel)(Arguments, int), int blocks, dim3 threads,
           const Arguments& arguments) {
  if (blocks == 0) {
    return;
  }
  const int mode = knob("PDL", 1);
  cudaLaunchAttribute early{.id = cudaLaunchAttributeProgrammaticStreamSerialization};
  early.val.programmaticStreamSerializationAllowed = 1;
  const cudaLaunchConfig_t config{.gridDim = dim3(blocks),
                                  .blockDim = threads,
                                  .stream = exec::Cuda{&device}.queue(exec::Stream::compute),
                                  .attrs = &early,
                                  .numAttrs = mode > 0 ? 1U : 0U};
  cudaLaunchKernelEx(&config, kernel, arguments, mode);
  exec::check_launch();
}

template <class Pass>
void queue_on_gpu(exec::Device& device, const Strips<Pass>& strips) {
  auto kernel = run_strips<Pass, 3, 4>;
  int kStripWarps = 4;
  if constexpr (sizeof(typename Pass::Real) == 4) {
    const int r = knob(Pass::kHasExceptions ? "R2" : "R1", 4);
    kStripWarps = knob("W", 4);
    kernel = kStripWarps == 8 ? run_strips<Pass, 4, 8>
             : r == 4         ? run_strips<Pass, 4, 4>
             : r == 5         ? run_strips<Pass, 5, 4>
                              : run_strips<Pass, 6, 4>;
  }
  start(device, kernel, exec::pieces(strips.grid.own_strips(), kStripWarps),
        dim3(kBlockAtoms, kStripWarps), strips);
}

template <class Items>
void queue_on_gpu(exec::Device& device, const Items& items) {
  const int kItemThreads = knob("T", 32);
  start(device, run_each<Items>, exec::pieces(items.count(), kItemThreads), dim3(kItemThreads),
        items);
}

}  // namespace

void launch_on_gpu(exec::Device& device, const Kernel& kernel) {
  std::visit([&](const auto& chosen) { queue_on_gpu(device, chosen); }, kernel);
}

}  // namespace lockstep::md
