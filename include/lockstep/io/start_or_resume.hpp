/// The one way in which a command starts a long run. Every rank makes the call.
#pragma once

#include <type_traits>
#include <utility>

#include "lockstep/io/long_run.hpp"

namespace lockstep::io {

/// Sets the settings that the user left out to their values in the run file.
struct InheritLeftOut {
  template <class Settings>
  void operator()(Settings& settings, const RunFileReader& file) const {
    const Parameters parameters = parameters_of(settings);
    inherit(file, parameters, left_out(parameters));
  }
};

/// Validates `settings` by their `parameters_of`, locks the run file, and calls
/// `start(settings, run, checkpoint)`. For a new run, `checkpoint` is null. Otherwise it is the
/// newest undamaged checkpoint, from which `inherit` has first completed a copy of the settings.
///
/// `start` settles the remaining defaults, calls `require_same_physics` if the run resumes, and
/// returns a `std::unique_ptr` to the simulation. The simulation's `finish()` takes the steps, from
/// `LongRun::begin` to `LongRun::finish`, and returns the result. `start_or_resume` fills in the
/// result's `warnings`.
template <class Settings, class Start, class Inherit = InheritLeftOut>
auto start_or_resume(const comm::Context& context, Settings settings,
                     const CheckpointSettings& checkpoints, RunKind kind, const Observer& observer,
                     const Start& start, const Inherit& inherit = {}) {
  const Parameters parameters = parameters_of(settings);
  validate(parameters);
  LongRun run(context, checkpoints, std::move(kind), observer);
  std::invoke_result_t<Start, Settings, LongRun&, const RunFileReader*> simulation;
  run.open(parameters, [&](const RunFileReader* checkpoint) {
    Settings completed = settings;
    if (checkpoint != nullptr) {
      inherit(completed, *checkpoint);
    }
    simulation = start(std::move(completed), run, checkpoint);
  });
  auto result = simulation->finish();
  result.warnings = run.log().warnings();
  return result;
}

}  // namespace lockstep::io
