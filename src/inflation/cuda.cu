/// The GPU's kernels for the built-in models, and for the tally.
#include "inflation/models/passage_models.hpp"
#include "inflation/models/quartic.hpp"
#include "inflation/sampling/tally.hpp"
#include "inflation/spectrum/band_sums.hpp"
#include "lockstep/exec/cuda.cuh"
#include "lockstep/inflation/kernels/ensemble_cuda.cuh"
#include "lockstep/inflation/kernels/passage_kernel.hpp"

namespace lockstep::inflation::detail {

template void integrate_histories(exec::Cuda, const Quartic&, const EnsembleBatch<float>&);
template void integrate_histories(exec::Cuda, const Quartic&, const EnsembleBatch<double>&);

template void advance_passages(exec::Cuda, const DriftDiffusion&, const PassageBatch&);
template void advance_passages(exec::Cuda, const SlowRoll&, const PassageBatch&);
template void advance_passages(exec::Cuda, const UltraSlowRoll&, const PassageBatch&);

template void advance_branches(exec::Cuda, const DriftDiffusion&, const BranchBatch&);
template void advance_branches(exec::Cuda, const SlowRoll&, const BranchBatch&);
template void advance_branches(exec::Cuda, const UltraSlowRoll&, const BranchBatch&);

}  // namespace lockstep::inflation::detail

namespace lockstep::exec {

template void Cuda::for_each(std::int64_t, const inflation::AddChunkSums&, Stream) const;
template void Cuda::for_each(std::int64_t, const inflation::AddToBands&, Stream) const;
template void Cuda::for_each(std::int64_t, const inflation::AddToHistogram&, Stream) const;
template void Cuda::for_each(std::int64_t, const inflation::MergeCopies&, Stream) const;

}  // namespace lockstep::exec
