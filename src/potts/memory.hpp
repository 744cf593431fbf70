/// What a fit needs, and what to do if it is too much.
#pragma once

#include "lockstep/potts/fit.hpp"

namespace lockstep::potts {

/// It depends on the alignment alone, so that the bits don't depend on the machine.
int usual_history(const Alignment& alignment);

/// For this rank of `ranks`.
comm::MemoryNeed memory_need(const comm::Context& context, const Alignment& alignment,
                             const FitSettings& settings, int rank, int ranks);

/// Tells the need, or throws an `InputError` that says which rank count or method would fit.
void require_fit_memory(const comm::Context& context, const Alignment& alignment,
                        const FitSettings& settings, const io::Log& log);

}  // namespace lockstep::potts
