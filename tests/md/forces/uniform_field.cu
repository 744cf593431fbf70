/// Compiles the uniform field's kernel for the GPU.
#include "md/forces/uniform_field.hpp"
#include "md/kernels/launch.cuh"

namespace lockstep::md {

template void launch_items(exec::Cuda, const test::UniformFieldKernel&);

}  // namespace lockstep::md
