/// Checks that this build's CUDA architectures cover the current GPU.

#pragma once

#include <cuda_runtime_api.h>

namespace lockstep::exec {

/// Succeeds if this build holds code that the current GPU can run.
cudaError_t probe_kernel_image();

}  // namespace lockstep::exec
