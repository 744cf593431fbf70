#include "inflation/horizon.hpp"

#include <algorithm>
#include <cmath>
#include <span>

#include "inflation/limits.hpp"
#include "inflation/time_step.hpp"

namespace lockstep::inflation {
namespace {

Survey survey_with_step(const detail::Process& process, const Horizon::Request& request,
                        double step, const io::Log& log) {
  auto steps = static_cast<double>(kMaxSurveyedSteps);
  if (request.most_steps) {
    steps = std::clamp(std::ceil(static_cast<double>(*request.most_steps) * (request.dt / step)),
                       1.0, steps);
  }
  return {process,
          {process.barriers, step, std::sqrt(step)},
          request.tail,
          static_cast<std::uint64_t>(steps),
          [&](const std::string& notice) { log.note(notice); }};
}

/// The probability of ending in a step, for a run that is left, over the last eighth of the steps.
double ending_rate(std::span<const Survey::Slice> slices) {
  double ended = 0;
  double left = 0;
  for (const Survey::Slice& slice : slices.last((slices.size() + 7) / 8)) {
    ended += slice.ended;
    left += slice.mass + slice.ended;
  }
  return ended / left;
}

}  // namespace

Horizon::Horizon(const detail::Process& process, const Request& request, const io::Log& log)
    : step_(std::max(request.dt, request.least_step)),
      survey_(survey_with_step(process, request, step_, log)) {
  // Most runs may only have a long way to roll, which longer steps cover.
  if (survey_.slices().size() == kMaxSurveyedSteps && left() > 0.5) {
    constexpr double kStepsForPassage = 16'384;
    const double passage = noiseless_passage(process, step_, kMaxTypicalSteps);
    if (const double longer = std::min(passage / kStepsForPassage, longest_step(process));
        longer > step_) {
      step_ = longer;
      survey_ = survey_with_step(process, request, step_, log);
    }
  }
  decay_time_ = find_decay_time();
}

std::optional<double> Horizon::find_decay_time() const {
  constexpr double kLongestDecaySteps = 1e6;
  if (survey_.is_complete()) {
    return 0;
  }
  const std::span slices(survey_.slices());
  const double steps = 1 / ending_rate(slices);
  // In a power-law tail the rate halves as the time doubles. A high power hardly adds to the mean.
  const bool is_slowing = steps * ending_rate(slices.first((slices.size() + 1) / 2)) > 1.5;
  if (!(steps < kLongestDecaySteps) || (is_slowing && 4 * steps * step_ > end())) {
    return std::nullopt;
  }
  return steps * step_;
}

std::uint64_t Horizon::cap_for(double dt) const {
  constexpr double kMargin = 4;
  constexpr double kDecayTimes = 40;
  constexpr double kMinCap = 1000;
  const auto surveyed = static_cast<double>(survey_.slices().size());
  const double steps =
      decay_time_ ? kMargin * surveyed + kDecayTimes * *decay_time_ / step_ : surveyed;
  return static_cast<std::uint64_t>(
      std::clamp(std::ceil(steps * (step_ / dt)), kMinCap, static_cast<double>(random::kSteps)));
}

double Horizon::mean_beyond(double probability) const {
  const double surveyed = survey_.time_beyond(survey_.time_after(probability));
  return surveyed + (left() < probability ? left() * decay_time_.value_or(0) : 0);
}

}  // namespace lockstep::inflation
