/// The memory that a fit needs, and the advice that it gives when there is too little.
#pragma once

#include "lockstep/potts/fit.hpp"

namespace lockstep::potts {

/// Returns the default history of L-BFGS. The value depends on the alignment alone, so that the
/// bits do not depend on the machine.
int default_history(const Alignment& alignment);

/// Returns the memory that rank `rank` of `ranks` needs.
comm::MemoryNeed memory_need(const comm::Context& context, const Alignment& alignment,
                             const FitSettings& settings, int rank, int ranks);

/// Logs the memory that a rank needs, or throws an `InputError` that says which rank count, history
/// or method would fit.
void require_fit_memory(const comm::Context& context, const Alignment& alignment,
                        const FitSettings& settings, const io::Log& log);

}  // namespace lockstep::potts
