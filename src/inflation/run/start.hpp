/// How every ensemble and first passage starts or resumes.
#pragma once

#include <utility>

#include "inflation/run/parameters.hpp"
#include "inflation/sampling/driver.hpp"
#include "lockstep/io/start_or_resume.hpp"

namespace lockstep::inflation {

inline constexpr const char* kApplication = "inflation";

/// Runs the simulation that `set_up(RunStart)` returns, and returns its result. Before `set_up` is
/// called, `settings` has inherited from any checkpoint. The simulation resolves the remaining
/// defaults there. `sampling` is the part of `settings` that names the run file.
template <class Settings, class SetUp>
auto run_simulation(const comm::Context& context, Settings& settings, const Sampling& sampling,
                    io::RunKind kind, const io::Observer& observer, const SetUp& set_up) {
  Settings defaults;
  reset_unless_given(parameters_of(settings), parameters_of(defaults));
  const auto start = [&](Settings completed, io::LongRun& run,
                         const io::RunFileReader* checkpoint) {
    settings = std::move(completed);
    const io::Parameters parameters = parameters_of(settings);
    if (checkpoint != nullptr) {
      io::require_same_physics(*checkpoint, parameters);
    }
    return set_up(RunStart{&context, &run, checkpoint, parameters});
  };
  const auto inherit = [](Settings& completed, const io::RunFileReader& checkpoint) {
    const io::Parameters parameters = parameters_of(completed);
    io::inherit(checkpoint, parameters, left_out_or_auto(parameters));
  };
  return io::start_or_resume(context, settings, sampling.checkpoints, std::move(kind), observer,
                             start, inherit);
}

}  // namespace lockstep::inflation
