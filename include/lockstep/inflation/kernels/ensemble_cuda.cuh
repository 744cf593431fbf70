/// Launches the GPU's kernel for ensembles.
#pragma once

#include "lockstep/inflation/kernels/gpu_chunk.cuh"
#include "lockstep/inflation/kernels/launch.hpp"

namespace lockstep::inflation::detail {

template <class M, class Real, bool kGuided>
__global__ __launch_bounds__(kChunkThreads, M::kComponents == 1 ? 2 : 1)  //
    void ensemble_kernel(const __grid_constant__ M model,
                         const __grid_constant__ EnsembleBatch<Real> batch) {
  using Chunk = GpuChunk<M, Real, kGuided>;
  __shared__ typename Chunk::Shared shared;
  Chunk(model, batch, shared).run();
}

template <bool kGuided, class M, class Real>
void integrate_chunks(exec::Cuda launcher, const M& model, const EnsembleBatch<Real>& batch) {
  const auto chunks =
      static_cast<unsigned>((batch.range.count - 1) / GpuChunk<M, Real, kGuided>::kSize + 1);
  if (batch.range.count == 0) {
    return;
  }
  ensemble_kernel<M, Real, kGuided>
      <<<chunks, kChunkThreads, 0, launcher.queue(exec::Stream::compute)>>>(model, batch);
  exec::check_launch();
}

template <class M, class Real>
void integrate_histories(exec::Cuda launcher, const M& model, const EnsembleBatch<Real>& batch) {
  if (batch.is_guided()) {
    integrate_chunks<true>(launcher, model, batch);
  } else {
    integrate_chunks<false>(launcher, model, batch);
  }
}

}  // namespace lockstep::inflation::detail
