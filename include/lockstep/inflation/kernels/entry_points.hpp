/// The library's functions behind `custom.hpp`, which take a model whose type is erased.
#pragma once

#include "lockstep/inflation/ensemble.hpp"
#include "lockstep/inflation/kernels/process.hpp"
#include "lockstep/inflation/passage.hpp"
#include "lockstep/inflation/spectrum.hpp"

namespace lockstep::inflation::detail {

EnsembleResult run(const comm::Context& context, const Process& process, EnsembleSettings settings,
                   const io::Observer& observer);
PassageResult passage(const comm::Context& context, const Process& process,
                      PassageSettings settings, const io::Observer& observer);
SpectrumResult spectrum(const comm::Context& context, const Process& process,
                        SpectrumSettings settings, const io::Observer& observer);

}  // namespace lockstep::inflation::detail
