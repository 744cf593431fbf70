/// Finds out at start-up whether NCCL can carry the ranks' messages.
#pragma once

#include "comm/nccl/library.hpp"
#include "lockstep/exec/device.hpp"

#if LOCKSTEP_WITH_NCCL

namespace lockstep::comm {

/// Returns a communicator that has passed a message round the ranks, and summed over them. NCCL
/// connects lazily, so only this shows a fault, and makes NCCL allocate its buffers. If a rank
/// fails, or `seconds` pass first, all ranks throw an `NcclUnusable`. 0 seconds sets no limit.
/// Every rank makes the call.
ncclComm_t tried_communicator(const Nccl& nccl, const Communicator& ranks,
                              const exec::Device& device, double seconds);

}  // namespace lockstep::comm

#endif
