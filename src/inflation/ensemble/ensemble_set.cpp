/// Chooses a run's ensembles, and solves for their guides or restores them.
#include "inflation/ensemble/ensemble_set.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "inflation/ensemble/record_steps.hpp"
#include "inflation/sampling/limits.hpp"
#include "lockstep/error.hpp"
#include "lockstep/exec/openmp.hpp"
#include "lockstep/exec/trace.hpp"

namespace lockstep::inflation {
namespace {

/// Whether a recorded time may get a guided ensemble of its own.
bool may_guide(const detail::Process& process, const EnsembleSettings& settings) {
  return can_be_guided(process) && settings.guided != false && !settings.end->has_value();
}

/// Refuses a new run whose start is already absorbed, or that has an option without effect.
void check_new_ensemble(const detail::Process& process, const EnsembleSettings& settings,
                        const io::Parameters& parameters, int last_record) {
  if (process.starts_absorbed()) {
    const auto& [lower, upper] = process.barriers;
    const double start = process.start[0];
    throw InputError(fmt::format(
        "no history has any weight, since the start, {}, lies past the cut-off at {:.6g} ({}); "
        "move one of the two",
        start, lower.absorbs() && start < lower.at ? lower.at : upper.at, process.cutoff_name));
  }
  if (settings.end->has_value()) {
    io::refuse_unused(parameters, {"guided"}, "with --r-end, whose histories are always guided");
  }
  if (settings.steps != static_cast<std::uint64_t>(last_record)) {
    io::refuse_unused(parameters, {"steps"}, "past the last of --times, where the run ends");
  }
}

/// Refuses guided ensembles that the model doesn't allow, or that exceed the limits.
void check_guidable(const detail::Process& process, std::span<const EnsemblePlan> plans) {
  if (!can_be_guided(process)) {
    throw InputError("guided and constrained histories need a model without a reflecting barrier");
  }
  if (process.components > 1 && plans.back().target.end) {
    throw InputError("constrained histories (--r-end) need a model of one component");
  }
  std::int64_t steps = 0;
  for (const EnsemblePlan& plan : plans) {
    steps += plan.target.steps;
  }
  const GuideTarget& target = plans.back().target;
  if (target.steps > kMaxGuidedSteps || steps > kMaxTotalGuidedSteps) {
    throw InputError(
        fmt::format("guided histories take up to {} steps, and up to {} over all their times, but "
                    "these need {} and {}; raise --dt, or ask for fewer times",
                    kMaxGuidedSteps, kMaxTotalGuidedSteps, target.steps, steps));
  }
  const double end = target.end.value_or(process.start[0]);
  if (const double barrier = detail::clamp_to_barriers(process.barriers, end);
      target.end && barrier != end) {
    const double sign = process.orientation;
    const bool is_end = process.has_end && (process.ends_below || barrier < end);
    throw InputError(fmt::format("no history can end at {}, {} the {} at {:.6g}{}", sign * end,
                                 sign * end < sign * barrier ? "below" : "above",
                                 is_end ? "end of inflation" : "cut-off", sign * barrier,
                                 is_end ? "" : " (" + process.cutoff_name + ")"));
  }
}

std::string guide_name(std::size_t index) { return fmt::format("guide_{}", index); }

std::vector<Guide> stored_guides(const io::RunFileReader& file, int components) {
  std::vector<Guide> guides;
  for (const std::uint64_t count = file.whole("guides"); guides.size() < count;) {
    std::optional<Guide> guide =
        Guide::deserialized(file.read(guide_name(guides.size())), components);
    if (!guide) {
      throw DamagedFile(file.path() + ": damaged: a guide has the wrong length");
    }
    guides.push_back(std::move(*guide));
  }
  return guides;
}

}  // namespace

EnsembleSet::EnsembleSet(const RunStart& start, const MonteCarloDriver& driver,
                         const detail::Process& process, EnsembleSettings& settings)
    : context_(start.context),
      driver_(&driver),
      process_(&process),
      settings_(&settings),
      steps_(resolve_record_steps(settings, may_guide(process, settings))),
      predictions_(process, settings.dt) {
  if (start.checkpoint != nullptr) {
    guides_ = stored_guides(*start.checkpoint, process.components);
  } else {
    check_new_ensemble(process, settings, start.parameters, steps_.back());
  }
  make_plans();
  if (const auto guided = std::span(plans_).subspan(settings.end->has_value() ? 0 : 1);
      !guided.empty()) {
    check_guidable(process, guided);
    attach_guides(guided);
  }
  if (!settings.precision->has_value() &&
      resolve(settings.precision, pilot().precision_for(guides_)) == Precision::fp64) {
    driver.log().note(
        "the histories would leave the range or the accuracy of fp32, so they are in fp64");
  }
}

std::vector<ReferencePath> EnsembleSet::reference_paths(std::uint64_t key) const {
  const EulerScheme scheme{settings_->dt, settings_->precision->value_or(Precision::fp32), key};
  std::vector<ReferencePath> paths;
  paths.reserve(plans_.size());
  for (const EnsemblePlan& plan : plans_) {
    paths.emplace_back(context_->device(), *process_, scheme, plan);
  }
  return paths;
}

void EnsembleSet::write(io::RunFileWriter& file) const {
  file.set("guides", guides_.size());
  for (std::size_t i = 0; i < guides_.size(); ++i) {
    file.write(guide_name(i), guides_[i].serialized());
  }
}

const PilotEnsemble& EnsembleSet::pilot() {
  return pilot_ ? *pilot_ : pilot_.emplace(*context_, *driver_, *process_, settings_->dt, steps_);
}

std::vector<int> EnsembleSet::guided_steps() {
  if (settings_->guided->has_value() || !can_be_guided(*process_)) {
    return settings_->guided == true ? steps_ : std::vector<int>();
  }
  if (driver_->is_resumed()) {
    std::vector<int> stored = steps_;
    std::erase_if(stored, [&](int step) {
      return std::ranges::none_of(guides_,
                                  [&](const Guide& guide) { return guide.steps() == step; });
    });
    return stored;
  }
  std::vector<int> chosen = pilot().steps_to_guide(predictions_);
  if (!chosen.empty()) {
    driver_->log().note(fmt::format(
        "guiding {} of {} times, whose weight plain histories sample badly or not at all",
        chosen.size(), steps_.size()));
  }
  return chosen;
}

void EnsembleSet::make_plans() {
  if (const std::optional<double>& end = *settings_->end) {
    for (const bool is_weighted : {false, true}) {
      plans_.push_back({.target = {.steps = steps_.back(),
                                   .is_weighted = is_weighted,
                                   .end = process_->orientation * *end},
                        .records = steps_});
    }
    return;
  }
  plans_.push_back({.target = {.steps = steps_.back(), .is_weighted = true}, .records = steps_});
  for (const int step : guided_steps()) {
    plans_.push_back({.target = {.steps = step, .is_weighted = true}, .records = {step}});
  }
}

void EnsembleSet::solve_guides(std::span<const EnsemblePlan> plans) {
  const exec::TraceRange range("inflation.guides");
  guides_.resize(plans.size());
  const int threads = context_->device().threads();
  exec::parallel_for(context_->device(), threads, [&](std::int64_t first, std::int64_t /*end*/) {
    for (auto i = static_cast<std::size_t>(first); i < plans.size(); i += threads) {
      const Guide* known = predictions_.solved_guide(plans[i].target.steps);
      guides_[i] =
          known != nullptr ? *known : solve_guide(*process_, settings_->dt, plans[i].target);
    }
  });
}

void EnsembleSet::attach_guides(std::span<EnsemblePlan> plans) {
  if (!driver_->is_resumed()) {
    solve_guides(plans);
  }
  for (std::size_t i = 0; i < plans.size(); ++i) {
    if (guides_.size() != plans.size() || guides_[i].steps() != plans[i].target.steps) {
      throw DamagedFile("the run file is damaged: its guides don't fit its times");
    }
    plans[i].guide = &guides_[i];
    if (!plans[i].target.end) {
      predictions_.adopt(guides_[i]);
    }
  }
}

}  // namespace lockstep::inflation
