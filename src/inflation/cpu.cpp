/// The CPU's kernels for the built-in models.
#include "inflation/models/passage_models.hpp"
#include "inflation/models/quartic.hpp"
#include "lockstep/inflation/kernels/ensemble_cpu.hpp"
#include "lockstep/inflation/kernels/passage_kernel.hpp"

namespace lockstep::inflation::detail {

template void integrate_histories(exec::OpenMp, const Quartic&, const EnsembleBatch<float>&);
template void integrate_histories(exec::OpenMp, const Quartic&, const EnsembleBatch<double>&);

template void advance_passages(exec::OpenMp, const DriftDiffusion&, const PassageBatch&);
template void advance_passages(exec::OpenMp, const SlowRoll&, const PassageBatch&);
template void advance_passages(exec::OpenMp, const UltraSlowRoll&, const PassageBatch&);

template void advance_branches(exec::OpenMp, const DriftDiffusion&, const BranchBatch&);
template void advance_branches(exec::OpenMp, const SlowRoll&, const BranchBatch&);
template void advance_branches(exec::OpenMp, const UltraSlowRoll&, const BranchBatch&);

}  // namespace lockstep::inflation::detail
