/// The one place where code is chosen by back end.
///
/// Code that launches kernels takes a launcher, `OpenMp` or `Cuda`. Such code is a template on the
/// launcher's type, or a pair of overloads where the two back ends divide the work differently.
#pragma once

#include "lockstep/error.hpp"
#include "lockstep/exec/cuda.hpp"
#include "lockstep/exec/openmp.hpp"

#ifdef __CUDACC__
#include "lockstep/exec/cuda.cuh"
#endif

// A source has GPU kernels if nvcc compiles it, or if its target keeps them in .cu files of their
// own and says so by defining LOCKSTEP_SEPARATE_CUDA_KERNELS, as the library does.
#if defined(__CUDACC__) || defined(LOCKSTEP_SEPARATE_CUDA_KERNELS)
#define LOCKSTEP_HAS_CUDA_KERNELS
#endif

namespace lockstep::exec {  // NOLINT(modernize-concat-nested-namespaces)

// The two versions of `with_launcher` lie in different inline namespaces, so that one program can
// hold both without breaking the one-definition rule.
#ifdef LOCKSTEP_HAS_CUDA_KERNELS
inline namespace with_cuda {
#else
inline namespace without_cuda {
#endif

/// Returns `work(launcher)`, with the launcher of the device's back end. Throws an `InputError` for
/// a GPU if the calling source has no GPU kernels.
template <class Work>
decltype(auto) with_launcher(Device& device, const Work& work) {
  if (device.backend() == Backend::cpu) {
    return work(OpenMp{&device});
  }
#ifdef LOCKSTEP_HAS_CUDA_KERNELS
  return work(Cuda{&device});
#else
  throw InputError(
      "these kernels were not compiled by nvcc, so they run on the CPU back end only; "
      "give --backend cpu");
#endif
}

}  // namespace with_cuda or without_cuda
}  // namespace lockstep::exec
