/// Ensembles and first passages of your own model. Compiled by nvcc they run on either back end,
/// and otherwise on the CPU alone. Nothing in `detail` or under `kernels/` is a stable interface.
#pragma once

#include "lockstep/error.hpp"
#include "lockstep/exec/launch.hpp"
#include "lockstep/inflation/ensemble.hpp"
#include "lockstep/inflation/kernels/cpu.hpp"
#include "lockstep/inflation/kernels/process.hpp"
#include "lockstep/inflation/passage.hpp"

#ifdef __CUDACC__
#include "lockstep/inflation/kernels/cuda.cuh"
#endif

namespace lockstep::inflation {
namespace detail {

/// `parameters` are bound to `settings` and to what `make` reads. `input` is a file that it reads.
EnsembleResult run(const comm::Context& context, EnsembleSettings& settings,
                   const io::Parameters& parameters, const MakeProcess& make,
                   const io::Observer& observer);
PassageResult passage(const comm::Context& context, PassageSettings& settings,
                      const io::Parameters& parameters, const MakeProcess& make,
                      const io::Observer& observer, const std::string& input = {});

}  // namespace detail

// The two versions have different names, so that one program can hold both.
#ifdef __CUDACC__
inline namespace with_cuda {
#else
inline namespace without_cuda {
#endif

/// Throws an `InputError` if this source file has no kernels for the context's back end.
inline void require_kernels([[maybe_unused]] const comm::Context& context) {
#ifndef __CUDACC__
  if (context.device().backend() == exec::Backend::cuda) {
    throw InputError("this model was not compiled by nvcc, so it runs on the CPU back end only");
  }
#endif
}

template <WeightedModel M>
EnsembleResult run(const comm::Context& context, const M& model, EnsembleSettings settings,
                   const io::Observer& observer = {}) {
  require_kernels(context);
  detail::Process process = detail::process_of(model);
  process.walk = [&](exec::Device& device, const detail::AnyWalk& any) {
#ifdef __CUDACC__
    if (device.backend() == exec::Backend::cuda) {
      std::visit([&](const auto& walk) { detail::walk_on_gpu(device, model, walk); }, any);
      return;
    }
#endif
    std::visit([&](const auto& walk) { detail::walk_on_cpu(device, model, walk); }, any);
  };
  return detail::run(context, settings, parameters_of(settings), [&] { return process; }, observer);
}

template <Model M>
PassageResult passage(const comm::Context& context, const M& model, PassageSettings settings,
                      const io::Observer& observer = {}) {
  require_kernels(context);
  detail::Process process = detail::process_of(model);
  process.fly = [&](exec::Device& device, const detail::Flights& flights) {
    const detail::Fly<M> kernel{model, model.start(), flights};
    exec::with_launcher(device,
                        [&](const auto& launcher) { launcher.for_each(kernel.count(), kernel); });
  };
  return detail::passage(
      context, settings, parameters_of(settings), [&] { return process; }, observer);
}

}  // namespace with_cuda or without_cuda
}  // namespace lockstep::inflation
