/// Bound by memory latency. Each block takes the place of one of the stencil's, so few blocks run,
/// each with many loads in flight, and the rest of the GPU goes on computing.
#include "comm/pack.hpp"
#include "lockstep/exec/cuda.cuh"

namespace lockstep::comm {
namespace {

constexpr int kThreads = 512;
/// On an H100, 20 blocks keep up with the Wilson force, and 64 slow it down by 5%.
constexpr std::int64_t kMostBlocks = 24;

template <class Kernel>
__global__ __launch_bounds__(kThreads, 2) void run_pack(const __grid_constant__ Kernel kernel) {
  const std::int64_t stride = std::int64_t{gridDim.x} * kThreads;
  for (auto i = std::int64_t{blockIdx.x} * kThreads + threadIdx.x; i < kernel.packing.count;
       i += stride) {
    kernel(i);
  }
}

}  // namespace

void launch_on_gpu(exec::Device& device, const Packing& packing) {
  const auto blocks =
      static_cast<unsigned>(std::min(kMostBlocks, (packing.count - 1) / kThreads + 1));
  with_pack_kernel(packing, [&](const auto& kernel) {
    run_pack<<<blocks, kThreads, 0, exec::Cuda{&device}.queue(exec::Stream::transfer)>>>(kernel);
  });
  exec::check_launch();
}

}  // namespace lockstep::comm
