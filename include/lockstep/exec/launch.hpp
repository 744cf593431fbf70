/// Chooses the launcher for a device, so that one source file serves both back ends.
#pragma once

#include "lockstep/error.hpp"
#include "lockstep/exec/openmp.hpp"

#ifdef __CUDACC__
#include "lockstep/exec/cuda.cuh"
#endif

namespace lockstep::exec {  // NOLINT(modernize-concat-nested-namespaces)

// The two versions have different names, so that one program can hold both.
#ifdef __CUDACC__
inline namespace with_cuda {
#else
inline namespace without_cuda {
#endif

/// Calls `work` with a `Cuda` or an `OpenMp`. Throws an `InputError` for a GPU, unless nvcc
/// compiled the calling file.
template <class Work>
void with_launcher(Device& device, const Work& work) {
  if (device.backend() == Backend::cpu) {
    work(OpenMp{&device});
    return;
  }
#ifdef __CUDACC__
  work(Cuda{&device});
#else
  throw InputError("these kernels were not compiled by nvcc, so they run on the CPU back end only");
#endif
}

}  // namespace with_cuda or without_cuda
}  // namespace lockstep::exec
