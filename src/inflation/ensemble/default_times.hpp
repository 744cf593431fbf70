/// The default time step and length of a typed model's histories.
#pragma once

#include "lockstep/inflation/ensemble.hpp"
#include "lockstep/inflation/kernels/process.hpp"
#include "lockstep/io/observer.hpp"

namespace lockstep::inflation {

/// Sets the defaults of `dt` and `steps` from a few histories, whose random numbers are fixed. With
/// a potential, they cover most of the time that inflation lasts. The step is short compared with
/// the time in which any component relaxes or grows, and divides any given times. A given step that
/// is longer than that time gets a warning.
void choose_default_times(const detail::Process& process, bool has_potential,
                          EnsembleSettings& settings, const io::Log& log);

}  // namespace lockstep::inflation
