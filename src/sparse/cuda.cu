/// The sparse algorithms on the GPU.
#include <numeric>

#include "lockstep/exec/cuda.cuh"
#include "sparse/engine_on.hpp"

namespace lockstep::sparse {

namespace {

using exec::kWarp;
constexpr int kFoldThreads = 256;
constexpr Word kMostFoldBlocks = 4096;

/// Leaves one partial result for each block.
template <class Operation, class Kernel>
__global__ __launch_bounds__(kFoldThreads) void fold_items(Word count, Operation operation,
                                                           const __grid_constant__ Kernel kernel,
                                                           Word* partials) {
  __shared__ std::array<Word, kFoldThreads / kWarp> of_warps;
  Word partial = 0;
  for (Word i = Word{blockIdx.x} * kFoldThreads + threadIdx.x; i < count;
       i += Word{gridDim.x} * kFoldThreads) {
    partial = operation(partial, kernel(i));
  }
  for (int offset = kWarp / 2; offset > 0; offset /= 2) {
    partial = operation(partial, __shfl_xor_sync(exec::kWholeWarp, partial, offset));
  }
  if (threadIdx.x % kWarp == 0) {
    of_warps[threadIdx.x / kWarp] = partial;
  }
  __syncthreads();
  if (threadIdx.x == 0) {
    for (Word warp = 1; warp < of_warps.size(); ++warp) {
      partial = operation(partial, of_warps[warp]);
    }
    partials[blockIdx.x] = partial;
  }
}

/// It has the members of `OnCpu`.
struct OnGpu {
  static constexpr Word kLanes = kWarp;

  const comm::Context* context;

  template <class Kernel>
  void for_each(Word count, const Kernel& kernel) const {
    exec::Cuda{&context->device()}.for_each(static_cast<std::int64_t>(count), kernel);
  }

  template <class Operation, class Kernel>
  [[nodiscard]] Word fold(Word count, Operation operation, const Kernel& kernel) const {
    const Array partials(context->device(), std::min(count / kFoldThreads + 1, kMostFoldBlocks),
                         sizeof(Word));
    fold_items<<<partials.size(), kFoldThreads, 0,
                 exec::Cuda{&context->device()}.queue(exec::Stream::compute)>>>(
        count, operation, kernel, partials.data<Word>());
    exec::check_launch();
    const std::vector<Word> words = partials.download();
    return std::accumulate(words.begin(), words.end(), Word{0}, operation);
  }
};

}  // namespace

std::unique_ptr<Engine> make_gpu_engine(const comm::Context& context) {
  return std::make_unique<EngineOn<OnGpu>>(context);
}

}  // namespace lockstep::sparse
