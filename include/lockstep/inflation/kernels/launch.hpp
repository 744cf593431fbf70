/// Gives a model's `Process` the launches of its kernels, on the back end of a device.
#pragma once

#include <variant>

#include "lockstep/exec/launch.hpp"
#include "lockstep/inflation/kernels/process.hpp"

namespace lockstep::inflation::detail {

// These templates are defined in ensemble_cpu.hpp, ensemble_cuda.cuh and passage_kernel.hpp. The
// library instantiates them for its own models in sources of their own.

/// Integrates a batch of histories, and writes the sums of each chunk.
template <class M, class Real>
void integrate_histories(exec::OpenMp launcher, const M& model, const EnsembleBatch<Real>& batch);
template <class M, class Real>
void integrate_histories(exec::Cuda launcher, const M& model, const EnsembleBatch<Real>& batch);

/// Takes the surviving runs of a batch through one segment of steps.
template <class Launcher, class M>
void advance_passages(Launcher launcher, const M& model, const PassageBatch& batch);
/// Follows the trunks or the branches of a power spectrum.
template <class Launcher, class M>
void advance_branches(Launcher launcher, const M& model, const BranchBatch& batch);

// The two versions have different names, so that one program can hold both.
#ifdef LOCKSTEP_HAS_CUDA_KERNELS
inline namespace with_cuda {
#else
inline namespace without_cuda {
#endif

/// The process for an ensemble. Throws an `InputError` if the source has no kernels for the device.
template <WeightedModel M>
Process ensemble_process(exec::Device& device, const M& model) {
  Process process = process_of(model);
  exec::with_launcher(device, [&](auto launcher) {
    process.integrate_histories = [launcher, model](const AnyEnsembleBatch& any) {
      std::visit([&](const auto& batch) { integrate_histories(launcher, model, batch); }, any);
    };
  });
  return process;
}

/// The process for a first passage. The two models differ only in where their tables lie.
template <class M>
Process passage_process(exec::Device& device, const M& on_host, const M& on_device) {
  Process process = process_of(on_host);
  exec::with_launcher(device, [&](auto launcher) {
    process.advance_passages = [launcher, on_device](const PassageBatch& batch) {
      advance_passages(launcher, on_device, batch);
    };
    process.advance_branches = [launcher, on_device](const BranchBatch& batch) {
      advance_branches(launcher, on_device, batch);
    };
  });
  return process;
}

}  // namespace with_cuda or without_cuda
}  // namespace lockstep::inflation::detail
