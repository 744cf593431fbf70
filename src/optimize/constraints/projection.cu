/// Runs the kernels of bounds and of the L1 term on the GPU. Memory bandwidth bounds them. A warp
/// takes a chunk, so that its sums have the order of a dot product's.
#include "optimize/constraints/projection.hpp"
#include "optimize/vectors/lanes.cuh"

namespace lockstep::optimize {
namespace {

template <class Kernel>
struct SweepChunk {
  using Totals = typename Kernel::Totals;
  static constexpr int kTotals = std::tuple_size_v<Totals>;

  Chunks chunks;
  Kernel kernel;
  std::int64_t* limbs;

  __device__ __forceinline__ void operator()(std::int64_t thread) const {
    const int lane = static_cast<int>(thread % kLanes);
    const Chunks::Extent chunk = chunks[thread / kLanes];
    Totals totals{};
    for (int k = lane; k < chunk.size; k += kLanes) {
      kernel(chunk.begin + k, totals);
    }
    if constexpr (kTotals > 0) {
#pragma unroll
      for (int i = 0; i < kTotals; ++i) {
        add_lanes(limbs, i, totals[i]);
      }
    }
  }
};

}  // namespace

template <class Kernel>
void sweep(exec::Cuda launcher, const Chunks& chunks, const Kernel& kernel,
           const reduce::Sums& sums) {
  launcher.for_each(chunks.count() * kLanes, SweepChunk<Kernel>{chunks, kernel, sums.limbs(0)});
}

template void sweep(exec::Cuda, const Chunks&, const ClipKernel<float>&, const reduce::Sums&);
template void sweep(exec::Cuda, const Chunks&, const ClipKernel<double>&, const reduce::Sums&);
template void sweep(exec::Cuda, const Chunks&, const StepKernel<float>&, const reduce::Sums&);
template void sweep(exec::Cuda, const Chunks&, const StepKernel<double>&, const reduce::Sums&);
template void sweep(exec::Cuda, const Chunks&, const TrialKernel<float>&, const reduce::Sums&);
template void sweep(exec::Cuda, const Chunks&, const TrialKernel<double>&, const reduce::Sums&);
template void sweep(exec::Cuda, const Chunks&, const AcceptKernel<float>&, const reduce::Sums&);
template void sweep(exec::Cuda, const Chunks&, const AcceptKernel<double>&, const reduce::Sums&);
template void sweep(exec::Cuda, const Chunks&, const RestrictStepKernel<float>&,
                    const reduce::Sums&);
template void sweep(exec::Cuda, const Chunks&, const RestrictStepKernel<double>&,
                    const reduce::Sums&);
template void sweep(exec::Cuda, const Chunks&, const RestrictDirectionKernel<float>&,
                    const reduce::Sums&);
template void sweep(exec::Cuda, const Chunks&, const RestrictDirectionKernel<double>&,
                    const reduce::Sums&);

}  // namespace lockstep::optimize
