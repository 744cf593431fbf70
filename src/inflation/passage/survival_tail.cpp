/// Extrapolates the survival probability by its hazard rate.
#include "inflation/passage/survival_tail.hpp"

#include <algorithm>
#include <cmath>
#include <span>

#include "inflation/passage/time_step.hpp"
#include "inflation/sampling/limits.hpp"

namespace lockstep::inflation {
namespace {

ForwardSolution solve_forward(const detail::Process& process, const SurvivalTail::Request& request,
                              double step, const io::Log& log) {
  auto steps = static_cast<double>(kMaxForwardSteps);
  if (request.max_steps) {
    steps = std::clamp(std::ceil(static_cast<double>(*request.max_steps) * (request.dt / step)),
                       1.0, steps);
  }
  return {process,
          {process.barriers, step, std::sqrt(step)},
          request.tail,
          static_cast<std::uint64_t>(steps),
          [&](const std::string& notice) { log.note(notice); }};
}

/// The probability that a surviving run is absorbed in one step, over the last eighth of the steps.
double hazard_rate(std::span<const ForwardSolution::Slice> slices) {
  double absorbed = 0;
  double at_risk = 0;
  for (const ForwardSolution::Slice& slice : slices.last((slices.size() + 7) / 8)) {
    absorbed += slice.absorbed;
    at_risk += slice.mass + slice.absorbed;
  }
  return absorbed / at_risk;
}

}  // namespace

SurvivalTail::SurvivalTail(const detail::Process& process, const Request& request,
                           const io::Log& log)
    : step_(std::max(request.dt, request.min_step)),
      forward_(solve_forward(process, request, step_, log)) {
  // Most runs may merely have a long way to roll, which longer steps can cover.
  if (forward_.slices().size() == kMaxForwardSteps && final_survival() > 0.5) {
    constexpr double kStepsForPassage = 16'384;
    const double passage = classical_passage_time(process, step_, kMaxTypicalSteps);
    if (const double longer = std::min(passage / kStepsForPassage, max_step(process));
        longer > step_) {
      step_ = longer;
      forward_ = solve_forward(process, request, step_, log);
    } else if (std::isnan(passage)) {
      try_longer_step(process, request, log);
    }
  }
  decay_time_ = find_decay_time();
}

/// From a hilltop the noiseless path never starts, and only the noise tells a slow roll from a
/// trap. The default step is a hundredth of the shortest time scale, so this one still resolves it.
void SurvivalTail::try_longer_step(const detail::Process& process, const Request& request,
                                   const io::Log& log) {
  constexpr double kFactor = 32;
  const double longer = std::min(kFactor * request.min_step, max_step(process));
  if (longer > step_) {
    if (ForwardSolution trial = solve_forward(process, request, longer, log);
        trial.slices().back().mass <= 0.5) {
      step_ = longer;
      forward_ = std::move(trial);
    }
  }
}

std::optional<double> SurvivalTail::find_decay_time() const {
  constexpr double kMaxDecaySteps = 1e6;
  if (forward_.is_complete()) {
    return 0;
  }
  const std::span slices(forward_.slices());
  const double steps = 1 / hazard_rate(slices);
  // In a power-law tail the hazard rate halves when the time doubles. A steep power law hardly adds
  // to the mean.
  const bool is_slowing = steps * hazard_rate(slices.first((slices.size() + 1) / 2)) > 1.5;
  if (!(steps < kMaxDecaySteps) || (is_slowing && 4 * steps * step_ > end_time())) {
    return std::nullopt;
  }
  return steps * step_;
}

std::uint64_t SurvivalTail::max_steps_for(double dt) const {
  constexpr double kMargin = 4;
  constexpr double kDecayTimes = 40;
  constexpr double kMinCap = 1000;
  const auto solved = static_cast<double>(forward_.slices().size());
  const double steps = decay_time_ ? kMargin * solved + kDecayTimes * *decay_time_ / step_ : solved;
  return static_cast<std::uint64_t>(
      std::clamp(std::ceil(steps * (step_ / dt)), kMinCap, static_cast<double>(random::kSteps)));
}

double SurvivalTail::mean_beyond(double probability) const {
  const double solved = forward_.survival_integral(forward_.inverse_survival(probability));
  return solved + (final_survival() < probability ? final_survival() * decay_time_.value_or(0) : 0);
}

}  // namespace lockstep::inflation
