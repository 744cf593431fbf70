/// Instantiates the built-in semirings on bool, int32 and float for the GPU.
#include "sparse/product/semirings/built_in_kernels.hpp"

namespace lockstep::sparse {

template detail::SemiringKernels narrow_kernels(exec::Cuda, BuiltIn);

}  // namespace lockstep::sparse
