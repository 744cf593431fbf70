/// Looks up an empty kernel, to learn whether this build has code for the current GPU.

#include "exec/device/cuda_probe.hpp"

namespace lockstep::exec {
namespace {

__global__ void probe() {}

}  // namespace

cudaError_t probe_kernel_image() {
  cudaFuncAttributes attributes{};
  return cudaFuncGetAttributes(&attributes, reinterpret_cast<const void*>(probe));
}

}  // namespace lockstep::exec
