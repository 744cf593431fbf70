#include "lockstep/reduce/sums.cuh"
#include "support/kernels.hpp"

namespace lockstep::test {

std::unique_ptr<Kernels> cuda_kernels(exec::Device& device) {
  return std::make_unique<KernelsOn<exec::Cuda>>(device);
}

}  // namespace lockstep::test
