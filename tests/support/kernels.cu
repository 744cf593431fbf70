/// Instantiates the framework's test kernels for the GPU.

#include "lockstep/reduce/sums.cuh"
#include "support/kernels.hpp"

namespace lockstep::test {

std::unique_ptr<Kernels> make_kernels(exec::Cuda launcher) {
  return std::make_unique<KernelsOn<exec::Cuda>>(launcher);
}

}  // namespace lockstep::test
