/// Instantiates the built-in semirings on int64 for the GPU.
#include "sparse/product/semirings/built_in_kernels.hpp"

namespace lockstep::sparse {

template detail::SemiringKernels wide_kernels<std::int64_t>(exec::Cuda, BuiltIn);

}  // namespace lockstep::sparse
