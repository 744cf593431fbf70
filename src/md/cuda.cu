/// The GPU's launches. A small system's step is bound by their latency, so each kernel starts early
/// and waits on the GPU for the one before it, where it can (programmatic dependent launch).
#include "lockstep/exec/cuda.cuh"
#include "md/gpu_tiles.cuh"
#include "md/kernels.hpp"

namespace lockstep::md {
namespace {

/// Neighbouring strips are about equally slow, so a block loads its four schedulers evenly.
constexpr int kStripWarps = 4;
/// Few, so that a few thousand items spread over many multiprocessors.
constexpr int kItemThreads = 32;

/// Nothing that an earlier kernel touches may be touched before this.
__device__ __forceinline__ void follow_earlier_kernels() {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
}

/// Whether the code that runs was built with that wait.
template <class Arguments>
bool follows_earlier_kernels(void (*kernel)(Arguments)) {
  cudaFuncAttributes attributes{};
  cudaFuncGetAttributes(&attributes, kernel);
  return attributes.ptxVersion >= 90;
}

template <class Pass>
__global__ __launch_bounds__(kBlockAtoms* kStripWarps,
                             sizeof(typename Pass::Real) == 4
                                 ? 4
                                 : 3) void run_strips(const __grid_constant__ Strips<Pass> strips) {
  __shared__ std::array<WarpSpace<Pass>, kStripWarps> spaces;
  const auto own = static_cast<int>(blockIdx.x * kStripWarps + threadIdx.y);
  follow_earlier_kernels();
  if (own < strips.grid.own_strips()) {
    WarpStrip<Pass>(strips, spaces[threadIdx.y], own).run();
  }
}

template <class Items>
__global__ __launch_bounds__(kItemThreads) void run_each(const __grid_constant__ Items items) {
  const auto i = static_cast<int>(blockIdx.x * kItemThreads + threadIdx.x);
  follow_earlier_kernels();
  if (i < items.count()) {
    items(i);
  }
}

template <class Arguments>
void start(exec::Device& device, void (*kernel)(Arguments), int blocks, dim3 threads,
           Arguments arguments) {
  if (blocks == 0) {
    return;
  }
  cudaLaunchAttribute early{.id = cudaLaunchAttributeProgrammaticStreamSerialization};
  early.val.programmaticStreamSerializationAllowed = 1;
  const cudaLaunchConfig_t config{.gridDim = dim3(blocks),
                                  .blockDim = threads,
                                  .stream = exec::Cuda{&device}.queue(exec::Stream::compute),
                                  .attrs = &early,
                                  .numAttrs = follows_earlier_kernels(kernel) ? 1U : 0U};
  void* address = &arguments;
  cudaLaunchKernelExC(&config, reinterpret_cast<const void*>(kernel), &address);
  exec::check_launch();
}

template <class Pass>
void queue_on_gpu(exec::Device& device, const Strips<Pass>& strips) {
  start(device, run_strips<Pass>, exec::pieces(strips.grid.own_strips(), kStripWarps),
        dim3(kBlockAtoms, kStripWarps), strips);
}

template <class Items>
void queue_on_gpu(exec::Device& device, const Items& items) {
  start(device, run_each<Items>, exec::pieces(items.count(), kItemThreads), dim3(kItemThreads),
        items);
}

}  // namespace

void launch_on_gpu(exec::Device& device, const Kernel& kernel) {
  std::visit([&](const auto& chosen) { queue_on_gpu(device, chosen); }, kernel);
}

}  // namespace lockstep::md
