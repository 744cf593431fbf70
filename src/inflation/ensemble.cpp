#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "inflation/campaign.hpp"
#include "inflation/limits.hpp"
#include "inflation/pilot.hpp"
#include "inflation/schedule.hpp"
#include "inflation/summary.hpp"
#include "inflation/verdicts.hpp"
#include "inflation/walker.hpp"
#include "lockstep/error.hpp"
#include "lockstep/exec/trace.hpp"
#include "lockstep/inflation/custom.hpp"

namespace lockstep::inflation {
namespace {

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
    io::refuse_idle(parameters, {"guided"}, "with --r-end, whose histories are always guided");
  }
  if (settings.steps != static_cast<std::uint64_t>(last_record)) {
    io::refuse_idle(parameters, {"steps"}, "past the last of --times, where the run ends");
  }
}

void check_guidable(const detail::Process& process, std::span<const RoutePlan> plans) {
  if (!can_be_guided(process)) {
    throw InputError(
        "guided and constrained histories need a model of one component, whose only barrier is an "
        "absorbing one below");
  }
  std::int64_t steps = 0;
  for (const RoutePlan& plan : plans) {
    steps += plan.goal.steps;
  }
  const Goal& goal = plans.back().goal;
  if (goal.steps > kMaxGuidedSteps || steps > kMaxGuidedStepsInAll) {
    throw InputError(
        fmt::format("guided histories take up to {} steps, and up to {} over all their times, but "
                    "these need {} and {}; raise --dt, or ask for fewer times",
                    kMaxGuidedSteps, kMaxGuidedStepsInAll, goal.steps, steps));
  }
  if (const Barrier& wall = process.barriers.lower;
      goal.end && wall.absorbs() && *goal.end < wall.at) {
    throw InputError(fmt::format("no history can end at {}, below the cut-off at {:.6g} ({})",
                                 *goal.end, wall.at, process.cutoff_name));
  }
}

std::string guide_name(std::size_t index) { return fmt::format("guide_{}", index); }

std::vector<Guide> stored_guides(const io::RunFileReader& file) {
  std::vector<Guide> guides;
  for (const std::uint64_t count = file.whole("guides"); guides.size() < count;) {
    std::optional<Guide> guide = Guide::unflattened(file.read(guide_name(guides.size())));
    if (!guide) {
      throw DamagedFile(file.path() + ": damaged: a guide has the wrong length");
    }
    guides.push_back(std::move(*guide));
  }
  return guides;
}

/// A run's ensembles, in the order that `Summary` expects. A new run chooses them, and a resumed
/// one keeps those that its stored guides belong to.
class Ensembles {
 public:
  Ensembles(const comm::Context& context, const Campaign& campaign, const detail::Process& process,
            EnsembleSettings& settings, std::vector<int> steps, std::vector<Guide> stored)
      : context_(&context),
        campaign_(&campaign),
        process_(&process),
        settings_(&settings),
        steps_(std::move(steps)),
        forecasts_(process, settings.dt),
        guides_(std::move(stored)) {
    plan();
    if (const auto guided = std::span(plans_).subspan(settings.end->has_value() ? 0 : 1);
        !guided.empty()) {
      check_guidable(process, guided);
      attach_guides(guided);
    }
    if (!settings.precision->has_value() &&
        settle(settings.precision, pilot().precision_for(guides_)) == Precision::fp64) {
      campaign.log().note("the histories would leave the range of fp32, so they are in fp64");
    }
  }

  [[nodiscard]] std::vector<Route> routes(std::uint64_t key) const {
    const Stepping stepping{settings_->dt, settings_->precision->value_or(Precision::fp32), key};
    std::vector<Route> routes;
    routes.reserve(plans_.size());
    for (const RoutePlan& plan : plans_) {
      routes.emplace_back(context_->device(), *process_, stepping, plan);
    }
    return routes;
  }

  [[nodiscard]] Forecasts& forecasts() { return forecasts_; }

  void write(io::RunFileWriter& file) const {
    file.set("guides", guides_.size());
    for (std::size_t i = 0; i < guides_.size(); ++i) {
      file.write(guide_name(i), guides_[i].flattened());
    }
  }

 private:
  const Pilot& pilot() {
    return pilot_ ? *pilot_
                  : pilot_.emplace(*context_, *campaign_, *process_, settings_->dt, steps_);
  }

  std::vector<int> guided_steps() {
    if (settings_->guided->has_value() || !can_be_guided(*process_)) {
      return settings_->guided == true ? steps_ : std::vector<int>();
    }
    if (campaign_->is_resumed()) {
      std::vector<int> stored = steps_;
      std::erase_if(stored, [&](int step) {
        return std::ranges::none_of(
            guides_, [&](const Guide& guide) { return std::ssize(guide.rows) == step; });
      });
      return stored;
    }
    std::vector<int> chosen = pilot().steps_to_guide(forecasts_);
    if (!chosen.empty()) {
      campaign_->log().note(fmt::format(
          "guiding {} of {} times, whose weight plain histories sample badly or not at all",
          chosen.size(), steps_.size()));
    }
    return chosen;
  }

  void plan() {
    if (const std::optional<double>& end = *settings_->end) {
      plans_ = {{{steps_.back(), false, end}, steps_}, {{steps_.back(), true, end}, steps_}};
      return;
    }
    plans_ = {{{steps_.back(), true}, steps_}};
    for (const int step : guided_steps()) {
      plans_.push_back({{step, true}, {step}});
    }
  }

  /// Every rank solves them all.
  void solve_guides(std::span<const RoutePlan> plans) {
    const exec::TraceRange range("inflation.guides");
    guides_.resize(plans.size());
    const int threads = context_->device().threads();
    exec::parallel_for(context_->device(), threads, [&](std::int64_t first, std::int64_t /*end*/) {
      for (auto i = static_cast<std::size_t>(first); i < plans.size(); i += threads) {
        const Guide* known = forecasts_.solved_guide(plans[i].goal.steps);
        guides_[i] =
            known != nullptr ? *known : solve_guide(*process_, settings_->dt, plans[i].goal);
      }
    });
  }

  void attach_guides(std::span<RoutePlan> plans) {
    if (!campaign_->is_resumed()) {
      solve_guides(plans);
    }
    for (std::size_t i = 0; i < plans.size(); ++i) {
      if (guides_.size() != plans.size() || std::ssize(guides_[i].rows) != plans[i].goal.steps) {
        throw DamagedFile("the run file is damaged: its guides don't fit its times");
      }
      plans[i].guide = &guides_[i];
      if (!plans[i].goal.end) {
        forecasts_.adopt(guides_[i]);
      }
    }
  }

  const comm::Context* context_;
  const Campaign* campaign_;
  const detail::Process* process_;
  EnsembleSettings* settings_;
  std::vector<int> steps_;
  Forecasts forecasts_;
  std::vector<Guide> guides_;
  std::vector<RoutePlan> plans_;  ///< They point into `guides_`.
  std::optional<Pilot> pilot_;
};

}  // namespace

EnsembleResult detail::run(const comm::Context& context, EnsembleSettings& settings,
                           const io::Parameters& parameters, const MakeProcess& make,
                           const io::Observer& observer) {
  EnsembleSettings fresh;
  forget_choices(parameters_of(settings), parameters_of(fresh));
  std::vector<Guide> stored;
  Campaign campaign(context, {kApplication, "histories", "run"}, settings.sampling, parameters,
                    observer, [&](const io::RunFileReader& file) { stored = stored_guides(file); });
  const Process process = make();
  campaign.adopt(process);
  const bool may_guide =
      can_be_guided(process) && settings.guided != false && !settings.end->has_value();
  const std::vector<int> steps = recorded_steps(settings, may_guide);
  if (!campaign.is_resumed()) {
    check_new_ensemble(process, settings, parameters, steps.back());
  }
  Ensembles ensembles(context, campaign, process, settings, steps, std::move(stored));
  // A history is the same one however long it is followed, and however it is recorded.
  const std::uint64_t key =
      campaign.settle_key({"steps", "record-every", "times", "guided", "precision"});
  const std::vector<Route> routes = ensembles.routes(key);

  const std::uint64_t histories = campaign.settle_count(kUsualHistories);
  const Walker walker(context, process, routes, histories);
  const Summary summary(process, settings, routes, ensembles.forecasts());
  const auto read = [&](const Totals& totals, std::uint64_t count) {
    EnsembleResult result = summary.of(totals, count);
    result.warnings = campaign.log().warnings();
    if (count > 0) {
      std::ranges::copy(warnings_about(result, process), std::back_inserter(result.warnings));
    }
    return result;
  };
  std::optional<EnsembleResult> last;  // A summary takes tens of milliseconds.
  const auto write = [&](io::RunFileWriter& file, const Totals& totals, std::uint64_t count) {
    ensembles.write(file);
    EnsembleResult so_far = read(totals, count);
    write_result(file, columns_of(so_far), so_far.digest, so_far.warnings);
    if (count == histories) {
      last = std::move(so_far);
    }
  };
  const Totals totals =
      campaign.collect({&walker.tally(), kCommonChunk, walker.batch(), std::cref(walker), write});
  EnsembleResult result = last ? std::move(*last) : read(totals, histories);
  campaign.log().warn(result.warnings);
  result.warnings = campaign.log().warnings();
  result.random_key = key;
  result.effort = campaign.effort();
  return result;
}

}  // namespace lockstep::inflation
