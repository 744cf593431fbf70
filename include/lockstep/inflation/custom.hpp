/// Ensembles and first passages of your own model. A source that nvcc compiles runs on either back
/// end, and any other source on the CPU alone. Nothing under `kernels/` is a stable interface.
#pragma once

#include "lockstep/inflation/ensemble.hpp"
#include "lockstep/inflation/kernels/ensemble_cpu.hpp"
#include "lockstep/inflation/kernels/entry_points.hpp"
#include "lockstep/inflation/kernels/launch.hpp"
#include "lockstep/inflation/kernels/passage_kernel.hpp"
#include "lockstep/inflation/model.hpp"
#include "lockstep/inflation/passage.hpp"
#include "lockstep/inflation/spectrum.hpp"

#ifdef __CUDACC__
#include "lockstep/inflation/kernels/ensemble_cuda.cuh"
#endif

namespace lockstep::inflation {  // NOLINT(modernize-concat-nested-namespaces)

// The two versions have different names, so that one program can hold both.
#ifdef LOCKSTEP_HAS_CUDA_KERNELS
inline namespace with_cuda {
#else
inline namespace without_cuda {
#endif

/// Averages over the histories of a model, both plain and weighted. Every rank makes the call.
/// Throws an `InputError` on a GPU if nvcc didn't compile the calling source.
template <WeightedModel M>
EnsembleResult run(const comm::Context& context, const M& model, const EnsembleSettings& settings,
                   const io::Observer& observer = {}) {
  return detail::run(context, detail::ensemble_process(context.device(), model), settings,
                     observer);
}

/// Estimates the distribution of the time at which a model first reaches an absorbing barrier.
/// Every rank makes the call. Throws an `InputError` on a GPU if nvcc didn't compile the calling
/// source.
template <Model M>
PassageResult passage(const comm::Context& context, const M& model, const PassageSettings& settings,
                      const io::Observer& observer = {}) {
  return detail::passage(context, detail::passage_process(context.device(), model, model), settings,
                         observer);
}

/// Estimates the power spectrum of a model's passage time, as `inflation spectrum` does.
template <Model M>
SpectrumResult spectrum(const comm::Context& context, const M& model,
                        const SpectrumSettings& settings, const io::Observer& observer = {}) {
  return detail::spectrum(context, detail::passage_process(context.device(), model, model),
                          settings, observer);
}

}  // namespace with_cuda or without_cuda
}  // namespace lockstep::inflation
