#include "inflation/flight_plan.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "inflation/campaign.hpp"
#include "inflation/limits.hpp"
#include "inflation/time_step.hpp"
#include "lockstep/error.hpp"

namespace lockstep::inflation {
namespace {

constexpr double kSteeredTail = 1e-20;
constexpr double kPlainTail = 1e-6;

Horizon::Request request_for(const detail::Process& process, const PassageSettings& settings,
                             double tail) {
  const std::optional<double> usual = usual_step(process);
  if (!usual && !settings.dt->has_value()) {
    throw InputError("the model isn't finite between its barriers, or has no time scale");
  }
  const double dt = settings.dt->value_or(usual.value_or(0));
  if (const double longest = longest_step(process); dt > longest) {
    throw InputError(fmt::format("dt is {}, but a step longer than {:.3g} might meet both barriers",
                                 dt, longest));
  }
  return {dt, usual.value_or(dt), tail, *settings.most_steps};
}

}  // namespace

FlightPlan::FlightPlan(exec::Device& device, const detail::Process& process,
                       PassageSettings& settings, std::optional<bool> was_steered,
                       const io::Log& log)
    : process_(&process),
      settings_(&settings),
      log_(log),
      tail_(settle(settings.tail, settings.plain ? kPlainTail : kSteeredTail)),
      horizon_(process, request_for(process, settings, tail_), log),
      is_steered_(was_steered.value_or(!settings.plain)),
      worths_(device) {
  const bool has_cap = settings.most_steps->has_value();
  const double dt = settle(settings.dt, settings.dt->has_value() ? 0 : refined_step());
  course_ = {process.barriers, dt, std::sqrt(dt)};
  most_steps_ = settle(settings.most_steps, horizon_.cap_for(dt));
  if (!was_steered) {
    refuse_endless_work(has_cap);
  }

  const std::uint64_t surveyed = std::min(most_steps_, kMaxSurveyedSteps);
  const bool is_covered = horizon_.step() == dt || surveyed < kMaxSurveyedSteps ||
                          horizon_.survey().time_after(0.5) < static_cast<double>(surveyed) * dt;
  const bool has_range = settings.least->has_value() && settings.most->has_value();
  if (is_steered_ && !is_covered && !was_steered) {
    stop_steering(fmt::format("most runs take more than the {} steps that can be steered",
                              kMaxSurveyedSteps));
  }
  if (horizon_.step() != dt && (is_steered_ || (is_covered && !has_range))) {
    fine_.emplace(process, course_, tail_, surveyed,
                  [&](const std::string& notice) { log.note(notice); });
  }
  choose_bins();
  if (is_steered_) {
    worths_ = {device, process, course_, survey(), bins_.least + bins_.width(), bins_.most};
    if (const double left = survey().slices().back().mass; left > tail_) {
      log.warn(fmt::format(
          "the tail is followed for {} steps, after which a probability of {:.2g} is left",
          surveyed, left));
    }
  }
}

/// The bias is held against the error of the default count. The whole tail must still fit into a
/// survey and under a given cap, and what bias is left then goes into the error.
double FlightPlan::refined_step() const {
  constexpr double kOneSpread = 0.1587;
  constexpr double kLatestShare = 1e-3;
  const Survey& rough = horizon_.survey();
  const double usual = usual_step(*process_).value_or(horizon_.step());
  const double spread = (rough.time_after(kOneSpread) - rough.time_before(kOneSpread)) / 2;
  const double allowed = std::max(spread / std::sqrt(static_cast<double>(kUsualRuns)) / 2,
                                  rounding_error(rough.time_after(0.5), usual));
  const auto most_steps = static_cast<double>(
      std::min(settings_->most_steps->value_or(kMaxSurveyedSteps), kMaxSurveyedSteps));
  double dt = usual;
  while (rough.is_complete() &&
         step_bias(*process_, dt, rough.time_after(kLatestShare) + usual) > allowed) {
    const double shorter = round_step(dt / 1.5);
    if (horizon_.end() / shorter >= most_steps) {
      break;
    }
    dt = shorter;
  }
  if (dt < usual) {
    log_.note(fmt::format("dt is {}, since {} would bias the mean by more than half its error", dt,
                          usual));
  }
  return dt;
}

void FlightPlan::refuse_endless_work(bool has_cap) const {
  const Survey& rough = horizon_.survey();
  const double dt = course_.dt;
  const auto cap = static_cast<double>(most_steps_);
  if (!has_cap && horizon_.lingers() && horizon_.left() > 0.5) {
    throw InputError(fmt::format(
        "most runs would never end: a probability of {:.2g} is left after {:.4g} e-folds, trapped "
        "or rolling away from the end; move the start or the barriers, or give --max-steps to see "
        "the runs that end sooner",
        std::min(horizon_.left(), 1.0), horizon_.end()));
  }
  if (const double typical = std::min(rough.time_after(0.5) / dt, cap);
      typical > static_cast<double>(kMaxTypicalSteps)) {
    throw InputError(fmt::format(
        "with dt = {} a typical run takes {:.2g} steps, past the limit of {}; raise --dt", dt,
        rough.time_after(0.5) / dt, kMaxTypicalSteps));
  }
  if (horizon_.lingers() && most_steps_ > kMaxTrappedSteps) {
    throw InputError(fmt::format(
        "some runs may never end, and would take {} steps each, past the limit of {}; lower "
        "--max-steps, or raise --dt",
        most_steps_, kMaxTrappedSteps));
  }
  if (has_cap && rough.before(cap * dt) < tail_) {
    throw InputError(fmt::format(
        "no run can end within {} steps of {}, which are {:.3g} e-folds; raise --max-steps or --dt",
        most_steps_, dt, cap * dt));
  }
}

void FlightPlan::choose_bins() {
  const bool has_fallen_back = !is_steered_ && !settings_->plain;
  const double trapped = horizon_.lingers() && horizon_.left() < 0.5 ? horizon_.left() : 0;
  const auto [least, most] = choose_range(
      *settings_, survey(), has_fallen_back ? std::max(tail_, kPlainTail) : tail_, trapped);
  bins_ = {least, most, static_cast<std::int64_t>(*settings_->bins),
           static_cast<double>(most_steps_) * course_.dt};
  if (!(bins_.width() > 1e-13 * most)) {
    throw InputError(fmt::format("efolds-min, {}, must be below efolds-max, {}, by {} bins", least,
                                 most, bins_.count));
  }
}

void FlightPlan::stop_steering(const std::string& reason) {
  log_.note(reason + ", so the runs are plain");
  is_steered_ = false;
  choose_bins();
}

void FlightPlan::settle_range() {
  settle(settings_->least, bins_.least);
  settle(settings_->most, bins_.most);
}

}  // namespace lockstep::inflation
