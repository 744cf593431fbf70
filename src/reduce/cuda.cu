/// Instantiates the GPU's kernels for `Sums` and `Accumulator`.

#include "lockstep/exec/cuda.cuh"
#include "reduce/fold.hpp"
#include "reduce/merge.hpp"

namespace lockstep::exec {

template void Cuda::for_each(std::int64_t, const reduce::Fold&, Stream) const;
template void Cuda::for_each(std::int64_t, const reduce::Merge&, Stream) const;

}  // namespace lockstep::exec
