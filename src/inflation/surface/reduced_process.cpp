/// Chooses the wall and the time step, and checks the reduced process against pilot runs.
#include "inflation/surface/reduced_process.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "inflation/models/passage_models.hpp"
#include "inflation/passage/forward_solution.hpp"
#include "inflation/passage/time_step.hpp"
#include "inflation/sampling/limits.hpp"
#include "inflation/surface/progress.hpp"
#include "lockstep/error.hpp"
#include "lockstep/exec/openmp.hpp"

namespace lockstep::inflation {
namespace {

/// A path that doesn't end may start on a ridge or a hilltop, which the noise leaves at once. It
/// is then started again from where the noise may have taken it.
NoiselessPath path_to_end(const HostSurfaceModel& model, bool has_potential) {
  constexpr double kStepsPerScale = 100;
  constexpr double kMaxEfoldsPerStep = 0.05;
  const double time_scale = first_time_scale(model);
  const double max_step =
      std::min(time_scale / kStepsPerScale, has_potential ? kMaxEfoldsPerStep : HUGE_VAL);
  NoiselessPath path = follow_noiseless_path(model, model.initial, max_step);
  if (!path.ends()) {
    detail::Point nudged = model.initial;
    const detail::Point noise = rates_at(model, nudged).sigma;
    for (int k = 0; k < model.components(); ++k) {
      nudged[k] += std::sqrt(path.step) * noise[k];
    }
    if (NoiselessPath second = follow_noiseless_path(model, nudged, max_step); second.ends()) {
      path = std::move(second);
    }
  }
  if (path.ends()) {
    path.step = std::min(path.step, path.duration() / kStepsPerScale);
  }
  return path;
}

Wall wall_for(const HostSurfaceModel& model, const NoiselessPath& path,
              std::optional<double> radius, bool has_potential) {
  const double start = field_distance(model, model.initial, {});
  if (radius) {
    const bool rolls_out = path.ends() && field_distance(model, path.states.back(), {}) > start;
    const bool is_inner = *radius < start || (*radius == start && rolls_out);
    return *radius == 0 ? Wall{} : Wall{*radius, is_inner ? 1.0 : -1.0};
  }
  if (!has_potential || !path.ends()) {
    return {};
  }
  double largest = 0;
  for (const detail::Point& x : path.states) {
    largest = std::max(largest, field_distance(model, x, {}));
  }
  return {largest + field_distance(model, path.states.front(), path.states.back()), -1};
}

/// The passage times of a few plain runs, in rising order. Their random numbers are fixed. A run
/// that hasn't ended after `max_steps` counts as ending then.
std::vector<double> pilot_times(const HostSurfaceModel& model, double dt, std::uint64_t max_steps) {
  constexpr std::uint64_t kMinPilotRuns = 32;
  constexpr std::uint64_t kMaxPilotRuns = 256;
  constexpr std::uint64_t kStepBudget = 4'000'000;
  const detail::PassageBatch batch{.stream = {0, "inflation.pilot"},
                                   .scheme = {.dt = dt, .sqrt_dt = std::sqrt(dt)}};
  std::vector<double> times;
  exec::run_native([&] {
    for (std::uint64_t total = 0;
         times.size() < kMinPilotRuns || (times.size() < kMaxPilotRuns && total < kStepBudget);) {
      detail::Point x = model.initial;
      detail::NoSteering none;
      double fraction = detail::kSurvives;
      std::uint64_t step = 0;
      for (; fraction < 0 && step < max_steps; ++step) {
        fraction = model.step(batch, x, {times.size(), step}, none);
      }
      total += step;
      times.push_back((static_cast<double>(step) + (fraction < 0 ? 0 : fraction - 1)) * dt);
    }
  });
  if (std::ranges::any_of(times, [](double time) { return std::isnan(time); })) {
    throw InputError(
        "the model isn't finite where some runs go; keep them out with --phi-uv or --end-when");
  }
  std::ranges::sort(times);
  if (const double cap = static_cast<double>(max_steps) * dt; times[times.size() / 2] == cap) {
    throw InputError(fmt::format(
        "most runs would never end: they still go on after {:.4g} e-folds, trapped or rolling "
        "away from the end; move the start, or give another --end-when",
        cap));
  }
  return times;
}

/// How much the step delays a process's passage, by Richardson's extrapolation, or 0 if unknown.
double signed_bias(const detail::Process& process, double dt, std::uint64_t max_steps) {
  const double difference = classical_passage_time(process, dt, max_steps) -
                            classical_passage_time(process, dt / 2, 2 * max_steps);
  return std::isnan(difference) ? 0 : difference * 4 / 3;
}

/// Whether the medians are within a standard deviation, and the widths within a factor of two.
bool agrees_with_pilot(const detail::Process& reduced, const std::vector<double>& times) {
  const double dt = reduced.planning_step;
  constexpr double kOneSigmaTail = 0.1587;
  constexpr double kTail = 0.1;
  const auto quantile = [&](double share) {
    return times[static_cast<std::size_t>(share * static_cast<double>(times.size()))];
  };
  const auto steps = static_cast<std::uint64_t>(
      std::min(2 * times.back() / dt + 2, static_cast<double>(kMaxForwardSteps)));
  const ForwardSolution forward(reduced, {reduced.barriers, dt, std::sqrt(dt)}, kTail, steps,
                                [](const std::string& /*notice*/) {});
  const double width = quantile(1 - kOneSigmaTail) - quantile(kOneSigmaTail);
  const double ratio =
      (forward.inverse_survival(kOneSigmaTail) - forward.inverse_cdf(kOneSigmaTail)) / width;
  const double median = forward.inverse_survival(0.5) - signed_bias(reduced, dt, steps);
  return ratio > 0.5 && ratio < 2 && std::abs(median - quantile(0.5)) < width / 2;
}

/// Drift and diffusion, whose passage time has the pilot's mean and variance.
detail::Process matched_to(const std::vector<double>& times) {
  const auto count = static_cast<double>(times.size());
  const double mean = std::accumulate(times.begin(), times.end(), 0.0) / count;
  double variance = 0;
  for (const double time : times) {
    variance += (time - mean) * (time - mean) / (count - 1);
  }
  constexpr double kStepsToMean = 200;
  detail::Process process =
      detail::process_of(DriftDiffusion{{{mean}, {absorbing(0)}}, 1, std::sqrt(variance / mean)});
  process.planning_step = round_step(mean / kStepsToMean);
  return process;
}

}  // namespace

Reduction reduce_passage(HostSurfaceModel model, std::optional<double> wall, bool has_potential) {
  model.geometry = {};
  const NoiselessPath path = path_to_end(model, has_potential);
  model.geometry.wall = wall_for(model, path, wall, has_potential);
  double dt = round_step(path.step);
  std::optional<Progress> progress = path.ends() ? progress_along(model, path, dt) : std::nullopt;
  dt = progress ? round_step(std::min(dt, max_step(progress->process))) : dt;
  const auto max_steps = static_cast<std::uint64_t>(
      std::clamp(path.ends() ? 4 * path.duration() / dt : 0, 2.0 * kMaxForwardSteps,
                 static_cast<double>(kMaxTypicalSteps)));

  const auto classical_time = [model](double step, std::uint64_t steps) {
    return noiseless_passage_time(model, step, steps);
  };
  std::vector<double> times = pilot_times(model, dt, max_steps);
  const double bias = signed_bias({.classical_time = classical_time}, dt, max_steps);
  std::ranges::for_each(times, [&](double& time) { time -= bias; });

  Reduction reduction{model.geometry};
  detail::Process process{};
  if (progress) {
    constexpr double kPlanningSteps = 4000;
    progress->process.planning_step = round_step(std::min(
        std::clamp(path.duration() / kPlanningSteps, dt, 10 * dt), max_step(progress->process)));
  }
  if (progress && agrees_with_pilot(progress->process, times)) {
    reduction.geometry.progress = progress->coordinate;
    reduction.rows = std::move(progress->rows);
    process = std::move(progress->process);
  } else {
    process = matched_to(times);
    process.steering_obstacle =
        path.ends() ? "no single coordinate along the noiseless path describes the runs"
                    : "the noiseless path, which steering follows, doesn't end";
  }
  process.default_dt = dt;
  process.classical_time = classical_time;
  reduction.process = std::make_shared<const detail::Process>(std::move(process));
  return reduction;
}

}  // namespace lockstep::inflation
