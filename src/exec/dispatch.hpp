/// Chooses a back end's code in files that nvcc doesn't compile.
#pragma once

#include "lockstep/exec/openmp.hpp"

namespace lockstep::exec {

/// Returns what `on_cpu()` or `on_gpu()` does. A build without CUDA never calls the second, so it
/// needs no definition of what that calls.
template <class OnCpu, class OnGpu>
decltype(auto) on_backend([[maybe_unused]] const Device& device, const OnCpu& on_cpu,
                          [[maybe_unused]] const OnGpu& on_gpu) {
#if LOCKSTEP_WITH_CUDA
  if (device.backend() == Backend::cuda) {
    return on_gpu();
  }
#endif
  return on_cpu();
}

/// A kernel's namespace declares these two functions for it: one from a .cpp file, and one from a
/// .cu file. Where a part has many kernels, they take a `std::variant` of all.
template <class Kernel>
void launch(Device& device, const Kernel& kernel) {
  on_backend(
      device, [&] { launch_on_cpu(device, kernel); }, [&] { launch_on_gpu(device, kernel); });
}

}  // namespace lockstep::exec
