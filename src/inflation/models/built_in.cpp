/// Chooses the model that the settings ask for, and refuses the options that it doesn't use.
#include "inflation/models/built_in.hpp"

#include <fmt/format.h>

#include "inflation/models/inflaton.hpp"
#include "inflation/models/passage_models.hpp"
#include "inflation/models/quartic.hpp"
#include "inflation/run/formula_parameters.hpp"
#include "inflation/run/parameters.hpp"
#include "inflation/sampling/driver.hpp"
#include "lockstep/error.hpp"
#include "lockstep/inflation/kernels/launch.hpp"

namespace lockstep::inflation {
namespace {

/// Names the choice of model, by the options that it uses.
std::string describe_choice(const std::string& model, const io::Names& used) {
  if (used.empty() || used.contains("drift")) {
    return used.empty() ? "without --potential or --drift" : "with --drift and --noise";
  }
  return fmt::format("with --model {}{}{}", model,
                     used.contains("potential") ? " and --potential" : "",
                     used.contains("v0") ? " without --potential" : "");
}

/// Throws an `InputError` if a parameter after the first, which is the model, has a value but isn't
/// among those that are `used`.
void allow_only(const io::Parameters& all, const io::Names& used) {
  for (const io::Parameter& parameter : std::span(all).subspan(1)) {
    if (has_value(parameter) && !used.contains(parameter.name)) {
      throw InputError(
          fmt::format("--{} has no effect {}{}", parameter.name,
                      describe_choice(io::to_text(all[0].binding.value()), used),
                      parameter.name == "momentum" ? "; --model ultra-slow-roll has momenta" : ""));
    }
  }
}

/// The options of fields in a potential, or of a typed drift, that both kinds of run have.
io::Names field_options(PassageModel model, bool has_potential) {
  io::Names used{"phi0", "phi-end", "end-when", "constants"};
  if (model == PassageModel::typed) {
    used.insert({"fields", "drift", "noise"});
  } else {
    used.merge(has_potential ? io::Names{"potential", "fields"} : io::Names{"v0", "power"});
  }
  if (model == PassageModel::ultra_slow_roll) {
    used.insert("momentum");
  }
  return used;
}

bool has_drift_or_noise(const Formulas& formulas) {
  return !formulas.drift.empty() || !formulas.noise.empty();
}

detail::Process drift_diffusion_process(exec::Device& device, PassageProblem& problem) {
  DriftDiffusion model{};
  if (problem.model == PassageModel::flat_well) {
    allow_only(model_parameters(problem), {"x0", "mu"});
    model = {{{resolve(problem.x0, 1)}, {absorbing(0), reflecting(1)}},
             0,
             std::numbers::sqrt2 / resolve(problem.mu, 1)};
    if (model.initial[0] > 1) {
      throw InputError(fmt::format("x0 is {}, but the flat well ends at 1", model.initial[0]));
    }
  } else {
    allow_only(model_parameters(problem), {"x0", "velocity", "diffusion"});
    model = {{{resolve(problem.x0, 1)}, {absorbing(0)}},
             resolve(problem.velocity, 1),
             resolve(problem.diffusion, 0.5)};
  }
  return detail::passage_process(device, model, model);
}

detail::Process quartic_process(exec::Device& device, QuarticSettings& settings) {
  allow_only(parameters_of(settings.typed), {});
  io::refuse_unused(parameters_of(settings), {"model"}, "without --potential or --drift");
  const double planck_radius = Quartic::planck_radius(settings.lambda);
  const Quartic model =
      Quartic::with(settings.lambda, settings.r0, resolve(settings.r_min, planck_radius));
  detail::Process process = detail::ensemble_process(device, model);
  process.cutoff_name = model.r_min == planck_radius ? "--r-min, the Planck radius" : "--r-min";
  return process;
}

}  // namespace

detail::Process built_in_process(const RunStart& start, QuarticSettings& settings) {
  TypedHistories& typed = settings.typed;
  if (typed.potential.empty() && !has_drift_or_noise(typed.formulas)) {
    return quartic_process(start.context->device(), settings);
  }
  io::refuse_unused(parameters_of(settings), {"lambda", "r0", "r-min"},
                    "with --potential or --drift; --phi0 and --v-max take the place of --r0 and "
                    "--r-min");
  const PassageModel model =
      resolve(typed.model, typed.potential.empty() ? PassageModel::typed : PassageModel::slow_roll);
  io::Names used = field_options(model, true);
  used.insert(model == PassageModel::typed ? "weight-rate" : "v-max");
  allow_only(parameters_of(typed), used);
  return typed_histories(start, settings);
}

detail::Process built_in_process(const comm::Context& context, PassageProblem& problem) {
  using enum PassageModel;
  if (problem.model == flat_well && !problem.potential.empty()) {
    problem.model.set_default(slow_roll);
  } else if (problem.model == flat_well && has_drift_or_noise(problem.formulas)) {
    problem.model.set_default(typed);
  }
  if (problem.model == flat_well || problem.model == drift_diffusion) {
    return drift_diffusion_process(context.device(), problem);
  }
  io::Names used = field_options(problem.model, !problem.potential.empty());
  used.insert("phi-uv");
  const bool is_monomial =
      problem.model != typed && problem.potential.empty() && problem.formulas.end_when.empty();
  if (is_monomial) {
    used.erase("constants");
  } else if (problem.model == typed) {
    used.insert("x0");
  }
  allow_only(model_parameters(problem), used);
  return is_monomial ? monomial_process(context.device(), problem)
                     : typed_passage(context, problem);
}

}  // namespace lockstep::inflation
