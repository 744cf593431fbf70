/// Instantiates the built-in semirings on double for the CPU.
#include "sparse/product/semirings/built_in_kernels.hpp"

namespace lockstep::sparse {

template detail::SemiringKernels wide_kernels<double>(exec::OpenMp, BuiltIn);

}  // namespace lockstep::sparse
