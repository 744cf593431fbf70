/// Compiles for the CPU the kernels that belong to the force field as a whole.
#include "md/forces/fused_work.hpp"
#include "md/forces/total_forces.hpp"
#include "md/kernels/launch_cpu.hpp"

namespace lockstep::md {

template void launch_items(exec::OpenMp, const StoreForces&);
template void launch_items(exec::OpenMp, const FirstLaunch<NoItems>&);
template void launch_items(exec::OpenMp, const SecondLaunch<NoItems>&);

}  // namespace lockstep::md
