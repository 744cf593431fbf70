/// Takes a run's lattice and physics from the labels of its start file.
#include "gauge/run/start_file.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <vector>

#include "gauge/boundary/boundary_condition.hpp"
#include "gauge/lattice/counts.hpp"
#include "gauge/run/defaults.hpp"
#include "lockstep/error.hpp"

namespace lockstep::gauge {
namespace {

template <class T>
std::optional<T> if_given(const io::Setting<T>& setting) {
  return setting.is_given() ? std::optional(*setting) : std::nullopt;
}

}  // namespace

// Only the links can tell whether a lattice is open.
FileHints hints_of(const TheorySettings& theory) {
  const auto& [dimensions, boundary, twist, background, eta, nu] = theory.geometry;
  return {if_given(theory.group),
          if_given(theory.size),
          boundary != Boundary::open ? if_given(boundary) : std::nullopt,
          if_given(twist),
          if_given(background),
          *eta,
          if_given(nu)};
}

StartFile::StartFile(const comm::Context& context, RunSettings& settings, const io::Log& log)
    : path_(*settings.start),
      file_(read_configuration(context, path_, settings.split, hints_of(settings.theory))),
      digest_(file_.configuration.digest(context)) {
  take_lattice(settings.theory);
  require_group_elements(context, file_.configuration, path_);
  take_physics(settings, log);
  log.warn(file_.warnings);
}

bool StartFile::states(const std::string& name, const io::Value& value) const {
  return stated(file_.configuration.labels, name) == io::to_text(value);
}

void StartFile::take_lattice(TheorySettings& theory) const {
  const Theory found = theory_of(file_.configuration);
  if (!theory.size.is_given()) {
    theory.geometry.dimensions = found.geometry.dimensions;
  }
  theory.group.set_default(found.group);
  theory.size.set_default(found.size);
  theory.geometry.boundary.set_default(found.geometry.boundary);
  theory.geometry.twist.set_default(found.geometry.twist);
  theory.geometry.background.set_default(found.geometry.background);
  theory.geometry.eta.set_default(found.geometry.eta);
  theory.geometry.nu.set_default(found.geometry.nu);
  if (!same_lattice(theory, found)) {
    throw InputError(fmt::format("{}: holds {}, but the run asks for {}", path_,
                                 describe_lattice(found), describe_lattice(theory)));
  }
}

void StartFile::take_physics(RunSettings& settings, const io::Log& log) const {
  const Labels& labels = file_.configuration.labels;
  const TheorySettings& theory = settings.theory;
  if (!theory.beta.is_given() && stated(labels, "beta").empty()) {
    throw InputError(
        path_ + ": doesn't state its beta; give --beta, and --c0 unless its action is Wilson's");
  }
  if (!theory.c0.is_given() && stated(labels, "c0").empty() && file_.format != "array") {
    log.warn(path_ + " doesn't state its action, so the run takes Wilson's; --c0 names another");
  }

  if (!theory.cg.is_given() && stated(labels, "seed").empty() && file_.format != "array" &&
      boundary_condition(theory.geometry.boundary).fixed_ends() > 0) {
    log.warn(
        fmt::format("{} doesn't state the action at its ends, so the run takes that of --boundary "
                    "{} with --cg 1",
                    path_, to_string(*theory.geometry.boundary)));
  }

  const io::Names idle = idle_quark_parameters(labels, settings.quarks);
  // The file's algorithm was chosen for its action, and HMC's steps for its trajectories too, so
  // they are inherited only if those stay the same. Both are declared after what they depend on.
  const auto applies = [&](const std::string& name) {
    const bool has_action = states("c0", *theory.c0) && states_quarks(labels, settings.quarks);
    if (name == "update") {
      return has_action && !gives_hmc_settings(settings) && !settings.overrelax.is_given();
    }
    if (name == "steps") {
      return has_action && states("beta", *theory.beta) && states("length", *settings.hmc.length) &&
             states("integrator", to_string(settings.hmc.integrator));
    }
    if (name == "integrator") {
      return states_quarks(labels, settings.quarks);
    }
    return !idle.contains(name);
  };
  std::vector<std::string> taken;
  RunSettings usual;
  const io::Parameters defaults = inheritable_parameters(usual);
  const io::Parameters parameters = inheritable_parameters(settings);
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    const io::Parameter& parameter = parameters[i];
    const std::string text = stated(labels, parameter.name);
    if (parameter.is_given() || text.empty() || !applies(parameter.name)) {
      continue;
    }
    parameter.set(text, fmt::format("{}: its {}", path_, parameter.name));
    // Of tuned steps, the parameter holds only the count from which the tuning began.
    const bool is_tuned = parameter.name == "steps" && has_tuned_steps();
    if (parameter.name == "beta" || parameter.name == "c0" ||
        (parameter.binding.value() != defaults[i].binding.value() && !is_tuned)) {
      taken.push_back(fmt::format("{} {}", parameter.name, text));
    }
  }
  if (!taken.empty()) {
    log.note(fmt::format("the run takes {} from {}", fmt::join(taken, ", "), path_));
  }
}

std::optional<ChainState> StartFile::continuation(RunSettings settings) const {
  const std::optional<Provenance> provenance = stated_provenance(file_.configuration.labels);
  const bool has_physics =
      std::ranges::all_of(inheritable_parameters(settings), [&](const io::Parameter& parameter) {
        return states_value(file_.configuration.labels, parameter);
      });
  if (!provenance || !has_physics || !has_ends_of(settings) || !states("links", digest_.hex())) {
    return std::nullopt;
  }
  ChainState state = provenance->state;
  state.first_update += provenance->updates_done;
  state.tuned_at = 0;
  return state;
}

bool StartFile::is_thermalised(const RunSettings& settings) const {
  // Replicas that branch off one configuration are alike until they have forgotten it.
  if (settings.replica_index > 0 && !states("replica-index", *settings.replica_index)) {
    return false;
  }
  const Theory theory = settings.theory;
  const std::optional<Provenance> provenance = stated_provenance(file_.configuration.labels);
  return provenance && provenance->discarded < provenance->updates_done &&
         states("beta", theory.beta) && states("c0", theory.c0) && has_ends_of(settings) &&
         states_quarks(file_.configuration.labels, settings.quarks);
}

bool StartFile::has_ends_of(RunSettings settings) const {
  const Labels& labels = file_.configuration.labels;
  const Boundary boundary = settings.theory.geometry.boundary;
  return (boundary_condition(boundary).fixed_ends() == 0 ||
          states("boundary", to_string(boundary))) &&
         std::ranges::all_of(inheritable_parameters(settings), [&](const io::Parameter& parameter) {
           return (parameter.name != "cg" && parameter.name != "twist") ||
                  states_value(labels, parameter);
         });
}

bool StartFile::has_tuned_steps() const {
  const std::optional<Provenance> provenance = stated_provenance(file_.configuration.labels);
  return provenance && provenance->state.tuned_steps > 0;
}

}  // namespace lockstep::gauge
