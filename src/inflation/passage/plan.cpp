/// Chooses a passage's step and cap, and refuses work that couldn't end.
#include "inflation/passage/plan.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "inflation/passage/time_step.hpp"
#include "inflation/sampling/driver.hpp"
#include "inflation/sampling/limits.hpp"
#include "lockstep/error.hpp"

namespace lockstep::inflation {
namespace {

constexpr double kSteeredTail = 1e-20;
constexpr double kPlainTail = 1e-6;

SurvivalTail::Request request_for(const detail::Process& process, const PassageSettings& settings,
                                  double tail) {
  const std::optional<double> default_dt = default_step(process);
  if (!default_dt && !settings.dt->has_value()) {
    throw InputError("the model isn't finite between its barriers, or has no time scale");
  }
  const double dt = settings.dt->value_or(default_dt.value_or(0));
  if (const double max_dt = max_step(process); dt > max_dt) {
    throw InputError(fmt::format("dt is {}, but a step longer than {:.3g} might meet both barriers",
                                 dt, max_dt));
  }
  return {dt, std::max(default_dt.value_or(dt), process.planning_step), tail, *settings.max_steps};
}

}  // namespace

PassagePlan::PassagePlan(exec::Device& device, const detail::Process& process,
                         PassageSettings& settings, std::optional<bool> was_steered,
                         const io::Log& log)
    : process_(&process),
      settings_(&settings),
      log_(log),
      tail_(resolve(settings.tail, settings.plain ? kPlainTail : kSteeredTail)),
      survival_tail_(process, request_for(process, settings, tail_), log),
      is_steered_(was_steered.value_or(!settings.plain)),
      importance_(device) {
  const bool has_cap = settings.max_steps->has_value();
  const double dt = resolve(settings.dt, settings.dt->has_value() ? 0 : refined_step());
  scheme_ = {process.barriers, dt, std::sqrt(dt)};
  max_steps_ = resolve(settings.max_steps, survival_tail_.max_steps_for(dt));
  if (!was_steered) {
    refuse_endless_work(has_cap);
  }

  const std::uint64_t solved_steps = std::min(max_steps_, kMaxForwardSteps);
  const bool is_covered =
      survival_tail_.step() == dt || solved_steps < kMaxForwardSteps ||
      survival_tail_.forward().inverse_survival(0.5) < static_cast<double>(solved_steps) * dt;
  const bool has_range = settings.efolds_min->has_value() && settings.efolds_max->has_value();
  if (is_steered_ && !is_covered && !was_steered) {
    stop_steering(
        fmt::format("most runs take more than the {} steps that can be steered", kMaxForwardSteps));
  }
  if (is_steered_ && !process.steering_obstacle.empty()) {
    stop_steering(process.steering_obstacle);
  }
  if (survival_tail_.step() != dt && process.steering_obstacle.empty() &&
      (is_steered_ || (is_covered && !has_range))) {
    fine_ = survival_tail_.forward().with_shorter_step(process, survival_tail_.step(), dt,
                                                       solved_steps);
    if (!fine_) {
      fine_.emplace(process, scheme_, tail_, solved_steps,
                    [&](const std::string& notice) { log.note(notice); });
    }
  }
  choose_bins();
  if (is_steered_) {
    importance_ = {device, process, scheme_, forward(), bins_.lower + bins_.width(), bins_.upper};
    if (const double surviving = forward().slices().back().mass; surviving > tail_) {
      log.warn(fmt::format(
          "the tail is followed for {} steps, after which a probability of {:.2g} is left",
          solved_steps, surviving));
    }
  }
}

/// Shortens the default step until its bias is under half of the error of the default number of
/// runs. The whole tail must still fit into a forward solution, and under a given cap. Any bias
/// that remains goes into the reported errors.
double PassagePlan::refined_step() const {
  constexpr double kOneSigmaTail = 0.1587;
  constexpr double kLateProbability = 1e-3;
  const ForwardSolution& coarse = survival_tail_.forward();
  const double default_dt = default_step(*process_).value_or(survival_tail_.step());
  const double sigma =
      (coarse.inverse_survival(kOneSigmaTail) - coarse.inverse_cdf(kOneSigmaTail)) / 2;
  const double allowed = std::max(sigma / std::sqrt(static_cast<double>(kDefaultRuns)) / 2,
                                  rounding_error(coarse.inverse_survival(0.5), default_dt));
  const auto max_steps = static_cast<double>(
      std::min(settings_->max_steps->value_or(kMaxForwardSteps), kMaxForwardSteps));
  double dt = default_dt;
  while (coarse.is_complete() &&
         step_bias(*process_, dt, coarse.inverse_survival(kLateProbability) + default_dt) >
             allowed) {
    const double shorter = round_step(dt / 1.5);
    if (survival_tail_.end_time() / shorter >= max_steps) {
      break;
    }
    dt = shorter;
  }
  if (dt < default_dt) {
    log_.note(fmt::format("dt is {}, since {} would bias the mean by more than half its error", dt,
                          default_dt));
  }
  return dt;
}

void PassagePlan::refuse_endless_work(bool has_cap) const {
  const ForwardSolution& coarse = survival_tail_.forward();
  const double dt = scheme_.dt;
  const auto cap = static_cast<double>(max_steps_);
  if (!has_cap && survival_tail_.has_stalled() && survival_tail_.final_survival() > 0.5) {
    throw InputError(fmt::format(
        "most runs would never end: a probability of {:.2g} is left after {:.4g} e-folds, trapped "
        "or rolling away from the end; move the start or the barriers, or give --max-steps to see "
        "the runs that end sooner",
        std::min(survival_tail_.final_survival(), 1.0), survival_tail_.end_time()));
  }
  if (const double typical = std::min(coarse.inverse_survival(0.5) / dt, cap);
      typical > static_cast<double>(kMaxTypicalSteps)) {
    throw InputError(fmt::format(
        "with dt = {} a typical run takes {:.2g} steps, past the limit of {}; raise --dt", dt,
        coarse.inverse_survival(0.5) / dt, kMaxTypicalSteps));
  }
  if (survival_tail_.has_stalled() && max_steps_ > kMaxTrappedSteps) {
    throw InputError(fmt::format(
        "some runs may never end, and would take {} steps each, past the limit of {}; lower "
        "--max-steps, or raise --dt",
        max_steps_, kMaxTrappedSteps));
  }
  if (has_cap && coarse.cdf(cap * dt) < tail_) {
    throw InputError(fmt::format(
        "no run can end within {} steps of {}, which are {:.3g} e-folds; raise --max-steps or --dt",
        max_steps_, dt, cap * dt));
  }
}

void PassagePlan::choose_bins() {
  const bool has_fallen_back = !is_steered_ && !settings_->plain;
  const double trapped = survival_tail_.has_stalled() && survival_tail_.final_survival() < 0.5
                             ? survival_tail_.final_survival()
                             : 0;
  const auto [lower, upper] = choose_range(
      *settings_, forward(), has_fallen_back ? std::max(tail_, kPlainTail) : tail_, trapped);
  bins_ = {lower, upper, static_cast<std::int64_t>(*settings_->bins),
           static_cast<double>(max_steps_) * scheme_.dt};
  if (!(bins_.width() > 1e-13 * upper)) {
    throw InputError(fmt::format("efolds-min, {}, must be below efolds-max, {}, by {} bins", lower,
                                 upper, bins_.count));
  }
}

PassagePlan plan_passage(exec::Device& device, const detail::Process& whole,
                         PassageSettings& settings, std::optional<bool> was_steered,
                         const io::Log& log) {
  const detail::Process& process = whole.reduced ? *whole.reduced : whole;
  const auto& [lower, upper] = process.barriers;
  if (!lower.absorbs() && !upper.absorbs()) {
    throw InputError("a first passage needs an absorbing barrier, and the model has none");
  }
  const double start = process.start[0];
  if (detail::clamp_to_barriers(process.barriers, start) != start ||
      (lower.absorbs() && start == lower.at) || (upper.absorbs() && start == upper.at)) {
    throw InputError(fmt::format("the start, {}, must lie inside the barriers", start));
  }
  return {device, process, settings, was_steered, log};
}

void PassagePlan::stop_steering(const std::string& reason) {
  log_.note(reason + ", so the runs are plain");
  is_steered_ = false;
  choose_bins();
}

void PassagePlan::resolve_range() {
  resolve(settings_->efolds_min, bins_.lower);
  resolve(settings_->efolds_max, bins_.upper);
}

}  // namespace lockstep::inflation
