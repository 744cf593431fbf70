/// Compiles the kernels of the all-pairs force for the GPU.
#include "md/forces/all_pairs/launch_sequence.hpp"
#include "md/forces/all_pairs/tile_schedule.cuh"
#include "md/kernels/launch.cuh"

namespace lockstep::md {

template void AllPairsForce::launch_sequence(exec::Cuda, const ForceRequest&,
                                             const FusedWork&) const;

}  // namespace lockstep::md
