/// The CPU's kernels for typed passages.
#include "inflation/typed/tapes.hpp"
#include "lockstep/inflation/kernels/passage_kernel.hpp"

namespace lockstep::inflation::detail {

template void advance_passages(exec::OpenMp, const HostBarrierModel<1>&, const PassageBatch&);
template void advance_passages(exec::OpenMp, const HostBarrierModel<2>&, const PassageBatch&);
template void advance_passages(exec::OpenMp, const HostSurfaceModel&, const PassageBatch&);

template void advance_branches(exec::OpenMp, const HostBarrierModel<1>&, const BranchBatch&);
template void advance_branches(exec::OpenMp, const HostBarrierModel<2>&, const BranchBatch&);
template void advance_branches(exec::OpenMp, const HostSurfaceModel&, const BranchBatch&);

}  // namespace lockstep::inflation::detail
