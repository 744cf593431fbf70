#include "gauge/run_choices.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "gauge/counts.hpp"
#include "gauge/kept_files.hpp"
#include "lockstep/error.hpp"
#include "lockstep/gauge/heatbath.hpp"

namespace lockstep::gauge {
namespace {

/// Why a parameter does nothing in this run; empty if it does something.
std::string_view idle_reason(const std::string& name, const RunSettings& settings) {
  const bool is_hmc = settings.update == Update::hmc;
  if (!is_hmc && std::ranges::count(kHmcParameters, name) > 0) {
    return "with the heatbath";
  }
  if (is_hmc && name == "overrelax") {
    return "with HMC";
  }
  if (settings.flow_every == 0 && name.starts_with("flow-")) {
    return "without --flow-every";
  }
  return settings.loops_every == 0 && name.starts_with("loops-") ? "without --loops-every" : "";
}

void note_idle_parameters(RunSettings& settings, const io::Notify& notify) {
  RunSettings usual;
  const io::Parameters defaults = parameters_of(usual);
  const io::Parameters parameters = parameters_of(settings);
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    const std::string& name = parameters[i].name;
    const std::string_view reason = idle_reason(name, settings);
    if (!reason.empty() && !settings.checkpoints.unset.contains(name) &&
        parameters[i].binding.value() != defaults[i].binding.value()) {
      notify(fmt::format("--{} has no effect {}", name, reason));
    }
  }
}

void choose_update(RunSettings& settings, const io::Notify& notify) {
  if (settings.update == Update::automatic) {
    const std::string obstacle = Heatbath::obstacle(settings.theory);
    settings.update = obstacle.empty() ? Update::heatbath : Update::hmc;
    if (!obstacle.empty()) {
      notify(obstacle + ", so the run uses HMC");
    }
  }
  HmcSettings& hmc = settings.hmc;
  if (settings.update == Update::hmc && hmc.steps == 0) {
    hmc.steps = default_steps(settings.theory, hmc.integrator, hmc.length);
  }
}

}  // namespace

void resolve(RunSettings& settings, const comm::Communicator& ranks, const io::Notify& notify) {
  const Theory& theory = settings.theory;
  require_sound(theory);
  settings.split.grid = comm::Decomposition(theory.size, settings.split, ranks).grid();
  if (settings.discard > settings.updates) {
    throw InputError(fmt::format("discard is {}, more than the {} updates that include it",
                                 settings.discard, settings.updates));
  }
  if (settings.save_every > 0 && settings.checkpoints.output.empty()) {
    throw InputError("--save-every names its files after the run file: give --output RUN.h5");
  }
  if (const auto format = kept_format(settings); format && settings.save_every > 0) {
    require_writable(theory, {*format});
  }
  if (settings.flow_every > 0 && !settings.flow.until) {
    throw InputError("--flow-every needs --flow-until, a flow time somewhat past t0 and w0^2");
  }
  if (std::ranges::count(theory.size, 1) > comm::kAxes - theory.geometry.dimensions) {
    notify(
        "an extent of 1 is still a periodic dimension; for fewer dimensions, give fewer extents, "
        "as in --size 32,32");
  }
  choose_update(settings, notify);
  note_idle_parameters(settings, notify);
}

}  // namespace lockstep::gauge
