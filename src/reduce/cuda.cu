/// Instantiates the GPU's kernels for `Sums` and `Accumulator`.

#include "lockstep/exec/cuda.cuh"
#include "reduce/merge.hpp"
#include "reduce/sum_replicas.hpp"

namespace lockstep::exec {

template void Cuda::for_each(std::int64_t, const reduce::SumReplicas&, Stream) const;
template void Cuda::for_each(std::int64_t, const reduce::Merge&, Stream) const;

}  // namespace lockstep::exec
