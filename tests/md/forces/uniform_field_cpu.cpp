/// Compiles the uniform field's kernel for the CPU.
#include "md/forces/uniform_field.hpp"
#include "md/kernels/launch_cpu.hpp"

namespace lockstep::md {

template void launch_items(exec::OpenMp, const test::UniformFieldKernel&);

}  // namespace lockstep::md
