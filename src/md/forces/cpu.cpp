/// Compiles for the CPU the kernels that belong to the force field as a whole.
#include "md/forces/bonded/charmm_kernel.hpp"
#include "md/forces/fused_work.hpp"
#include "md/forces/total_forces.hpp"
#include "md/forces/virtual_sites.hpp"
#include "md/kernels/launch_cpu.hpp"

namespace lockstep::md {

template void launch_items(exec::OpenMp, const StoreForces&);
template void launch_items(exec::OpenMp, const CharmmKernel&);
template void launch_items(exec::OpenMp, const PlaceVirtualSites&);
template void launch_items(exec::OpenMp, const SpreadSiteForces&);
template void launch_items(exec::OpenMp, const FirstLaunch<NoItems>&);
template void launch_items(exec::OpenMp, const SecondLaunch<NoItems>&);

}  // namespace lockstep::md
