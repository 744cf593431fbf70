/// Compiles the kernels of the all-pairs force for the CPU.
#include "md/forces/all_pairs/launch_sequence.hpp"
#include "md/forces/all_pairs/tile_schedule_cpu.hpp"
#include "md/kernels/launch_cpu.hpp"

namespace lockstep::md {

template void AllPairsForce::launch_sequence(exec::OpenMp, const ForceRequest&,
                                             const FusedWork&) const;

}  // namespace lockstep::md
