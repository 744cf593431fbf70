/// Compiles for the GPU the kernels that belong to the force field as a whole.
#include "md/forces/bonded/charmm_kernel.hpp"
#include "md/forces/fused_work.hpp"
#include "md/forces/total_forces.hpp"
#include "md/forces/virtual_sites.hpp"
#include "md/kernels/launch.cuh"

namespace lockstep::md {

template void launch_items(exec::Cuda, const StoreForces&);
template void launch_items(exec::Cuda, const CharmmKernel&);
template void launch_items(exec::Cuda, const PlaceVirtualSites&);
template void launch_items(exec::Cuda, const SpreadSiteForces&);
template void launch_items(exec::Cuda, const FirstLaunch<NoItems>&);
template void launch_items(exec::Cuda, const SecondLaunch<NoItems>&);

}  // namespace lockstep::md
