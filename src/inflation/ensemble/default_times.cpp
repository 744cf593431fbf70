/// Surveys a model with a few histories, whose steps adapt to its Jacobian.
#include "inflation/ensemble/default_times.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include "inflation/passage/time_step.hpp"
#include "inflation/sampling/driver.hpp"
#include "inflation/sampling/limits.hpp"

namespace lockstep::inflation {
namespace {

constexpr double kUsualSteps = 256;

/// The largest row sum of the drift's Jacobian, which bounds the rates of relaxation and growth.
double stiffness_at(const detail::Process& process, const detail::Point& x,
                    const detail::Coefficients& at) {
  detail::Point sums{};
  for (int c = 0; c < process.components; ++c) {
    detail::Point moved = x;
    moved[c] += 1e-7 * std::max(std::abs(x[c]), 1e-3);
    const detail::Point drift = process.coefficients(moved).drift;
    for (int row = 0; row < process.components; ++row) {
      sums[row] += std::abs((drift[row] - at.drift[row]) / (moved[c] - x[c]));
    }
  }
  return std::ranges::max(sums);
}

struct SurveyedHistory {
  double duration = 0;
  double stiffness = 0;  ///< The largest that the history meets.
};

/// Follows a history until it is absorbed, or to the time `horizon`. With a potential and no
/// horizon, it is followed for at most 100 e-folds.
SurveyedHistory survey_history(const detail::Process& process, bool has_potential, double horizon,
                               std::uint64_t index) {
  constexpr std::uint64_t kMaxSurveySteps = 100'000;
  constexpr double kEfoldsPerStep = 0.01;
  constexpr double kMaxEfolds = 100;
  const random::Stream stream(0, "inflation.survey");
  detail::Point x = process.start;
  SurveyedHistory history;
  double efolds = 0;
  for (std::uint64_t step = 0; step < kMaxSurveySteps && history.duration < horizon &&
                               (efolds < kMaxEfolds || horizon < HUGE_VAL) && process.is_inside(x);
       ++step) {
    const detail::Coefficients at = process.coefficients(x);
    const double stiffness = stiffness_at(process, x, at);
    const double dt = std::min(has_potential ? 3 * kEfoldsPerStep / at.rate : horizon / kUsualSteps,
                               0.1 / stiffness);
    if (!std::isfinite(dt + stiffness)) {
      break;
    }
    for (int c = 0; c < process.components; ++c) {
      const double normal = stream.normals({index, step, static_cast<std::uint16_t>(c)})[0];
      x[c] += dt * at.drift[c] + (c < process.noises ? std::sqrt(dt) * at.noise[c] * normal : 0);
    }
    efolds += dt * at.rate / 3;
    history = {history.duration + dt, std::max(history.stiffness, stiffness)};
  }
  return history;
}

/// The median duration and the median stiffness.
SurveyedHistory survey(const detail::Process& process, bool has_potential, double horizon) {
  constexpr std::size_t kHistories = 9;
  std::array<double, kHistories> durations{};
  std::array<double, kHistories> stiffnesses{};
  for (std::size_t i = 0; i < kHistories; ++i) {
    const SurveyedHistory history = survey_history(process, has_potential, horizon, i);
    durations[i] = history.duration;
    stiffnesses[i] = history.stiffness;
  }
  std::ranges::sort(durations);
  std::ranges::sort(stiffnesses);
  return {durations[kHistories / 2], stiffnesses[kHistories / 2]};
}

double step_that_divides(double dt, const std::vector<double>& times) {
  constexpr int kMaxShortenings = 20;
  const auto divides = [&](double time) {
    return std::abs(std::remainder(time, dt)) <= 1e-9 * time;
  };
  for (int i = 0; i < kMaxShortenings && !std::ranges::all_of(times, divides); ++i) {
    dt = round_step(dt * 0.99);
  }
  return dt;
}

}  // namespace

void choose_default_times(const detail::Process& process, bool has_potential,
                          EnsembleSettings& settings, const io::Log& log) {
  constexpr double kShareOfInflation = 0.8;
  // Euler's scheme then overstates the variance of a relaxing component by 1.5%.
  constexpr double kStepPerRelaxation = 0.03;
  constexpr double kRecords = 8;
  const bool has_times = !settings.times.empty();
  double dt = settings.dt;
  if (has_potential && !settings.dt.is_given()) {
    const double length = kShareOfInflation * survey(process, true, HUGE_VAL).duration;
    dt = std::min(length, has_times ? std::ranges::max(settings.times) : length) / kUsualSteps;
  }
  const double horizon =
      has_times ? std::ranges::max(settings.times)
                : dt * static_cast<double>(settings.steps->value_or(std::uint64_t(kUsualSteps)));
  const double relaxation = 1 / survey(process, has_potential, horizon).stiffness;
  if (settings.dt.is_given()) {
    if (dt > relaxation) {
      log.warn(fmt::format(
          "dt is {}, but a component changes in the time {:.2g}, so Euler's steps don't follow the "
          "model; leave out --dt, or make it shorter",
          dt, relaxation));
    }
    return;
  }
  const double longest = kStepPerRelaxation * relaxation;
  settings.dt.set_default(step_that_divides(round_step(std::min(dt, longest)), settings.times));
  if (longest < dt && !has_times) {
    const double steps = std::min<double>(horizon / settings.dt, kMaxGuidedSteps);
    resolve(settings.steps, static_cast<std::uint64_t>(kRecords * std::floor(steps / kRecords)));
  }
}

}  // namespace lockstep::inflation
