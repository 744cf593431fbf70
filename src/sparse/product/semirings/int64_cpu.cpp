/// Instantiates the built-in semirings on int64 for the CPU.
#include "sparse/product/semirings/built_in_kernels.hpp"

namespace lockstep::sparse {

template detail::SemiringKernels wide_kernels<std::int64_t>(exec::OpenMp, BuiltIn);

}  // namespace lockstep::sparse
