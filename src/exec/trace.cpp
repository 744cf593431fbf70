/// Implements `TraceRange` with NVTX.

#include "lockstep/exec/trace.hpp"

#if LOCKSTEP_WITH_CUDA
#include <nvtx3/nvToolsExt.h>
#endif

namespace lockstep::exec {

#if LOCKSTEP_WITH_CUDA
TraceRange::TraceRange(const char* name) { nvtxRangePushA(name); }
TraceRange::~TraceRange() { nvtxRangePop(); }
#else
TraceRange::TraceRange(const char* /*name*/) {}
TraceRange::~TraceRange() = default;
#endif

}  // namespace lockstep::exec
