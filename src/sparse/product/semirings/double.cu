/// Instantiates the built-in semirings on double for the GPU.
#include "sparse/product/semirings/built_in_kernels.hpp"

namespace lockstep::sparse {

template detail::SemiringKernels wide_kernels<double>(exec::Cuda, BuiltIn);

}  // namespace lockstep::sparse
