/// Finds a model's time scales by probing its coefficients between the barriers.
#include "inflation/passage/time_step.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "io/text/strings.hpp"
#include "lockstep/inflation/kernels/brownian_bridge.hpp"

namespace lockstep::inflation {
namespace {

constexpr int kProbes = 2048;
constexpr double kStepsPerScale = 100;
/// Without drift the tail has no time scale, so it is limited to this many diffusion times.
constexpr double kMaxTailDiffusionTimes = 1e6;

/// The fastest rate at which a component other than the first relaxes by its own drift.
double relaxation_rate(const detail::Process& process) {
  double fastest = 0;
  for (int c = 1; c < process.components; ++c) {
    detail::Point x = process.start;
    const double perturbation = 1e-6 * (x[c] == 0 ? 1e-6 : x[c]);
    x[c] += perturbation;
    fastest = std::max(fastest, std::abs((process.coefficients(x).drift[c] -
                                          process.coefficients(process.start).drift[c]) /
                                         perturbation));
  }
  return fastest;
}

struct TimeScales {
  double drift_time = 0;             ///< The time to cross by drift alone.
  double diffusion_time = HUGE_VAL;  ///< The time to cross by diffusion alone.
  double tail_time = 0;              ///< The longest time over which diffusion competes with drift.
  double change_rate = 0;            ///< The fastest rate at which a run's coefficients change.
};

TimeScales time_scales_between(const detail::Process& process, double from, double to) {
  const double width = std::abs(to - from);
  const double cell = width / kProbes;
  TimeScales scales;
  detail::Coefficients last{};
  for (int i = 0; i <= kProbes; ++i) {
    detail::Point x = process.start;
    x[0] = std::lerp(from, to, static_cast<double>(i) / kProbes);
    const detail::Coefficients at = process.coefficients(x);
    const double square = at.noise[0] * at.noise[0];
    scales.diffusion_time = std::min(scales.diffusion_time, width * width / square);
    scales.tail_time =
        std::max(scales.tail_time, std::min(square / (at.drift[0] * at.drift[0]),
                                            kMaxTailDiffusionTimes * width * width / square));
    if (i > 0) {
      const double steepness = (at.noise[0] - last.noise[0]) / cell;
      scales.drift_time += cell / std::abs(at.drift[0]);
      scales.change_rate =
          std::max({scales.change_rate, std::abs(at.drift[0] - last.drift[0]) / cell,
                    steepness * steepness});
    }
    last = at;
  }
  return scales;
}

bool has_both_barriers(const Barriers& barriers) {
  return barriers.lower.kind != Barrier::Kind::none && barriers.upper.kind != Barrier::Kind::none;
}

}  // namespace

double classical_passage_time(const detail::Process& process, double dt, std::uint64_t max_steps) {
  if (process.classical_time) {
    return process.classical_time(dt, max_steps);
  }
  const detail::StepScheme scheme{process.barriers, dt, std::sqrt(dt)};
  detail::Point x = process.start;
  for (std::uint64_t step = 0; step < max_steps; ++step) {
    const auto transition = process.transition(scheme, x);
    const detail::BarrierDistance absorber =
        distance_to_barrier(process.barriers, Barrier::Kind::absorbing, transition.increment);
    if (absorber.mean <= 0) {
      return (static_cast<double>(step) +
              detail::linear_crossing_time(absorber.from, absorber.mean)) *
             dt;
    }
    x = transition.mean;
    x[0] = detail::clamp_to_barriers(process.barriers, x[0]);
  }
  return std::numeric_limits<double>::quiet_NaN();
}

double round_step(double step) {
  step *= 1.001;
  const double unit = std::pow(10.0, std::floor(std::log10(step)));
  return io::parse_real(fmt::format("{:.1g}", std::floor(step / unit) * unit)).value_or(step);
}

double max_step(const detail::Process& process) {
  // A step's sigma may be up to a quarter of the distance between the barriers.
  const auto& [lower, upper] = process.barriers;
  return has_both_barriers(process.barriers)
             ? time_scales_between(process, lower.at, upper.at).diffusion_time / 16
             : HUGE_VAL;
}

std::optional<double> default_step(const detail::Process& process) {
  if (process.default_dt > 0) {
    return process.default_dt;
  }
  const auto& [lower, upper] = process.barriers;
  const double absorber = lower.absorbs() ? lower.at : upper.at;
  const double other = lower.absorbs() ? upper.at : lower.at;
  const TimeScales to_start = time_scales_between(process, absorber, process.start[0]);
  const TimeScales all = has_both_barriers(process.barriers)
                             ? time_scales_between(process, absorber, other)
                             : to_start;

  // Without a second barrier the tail is long, and its length sets the step.
  constexpr double kDiffusionTimes = 10;
  constexpr double kTailTimes = 100;
  constexpr double kStepsInLongest = 2000;
  const double longest = std::min(to_start.drift_time, kDiffusionTimes * to_start.diffusion_time) +
                         kTailTimes * to_start.tail_time;
  const double passage = has_both_barriers(process.barriers)
                             ? std::min(to_start.drift_time, all.diffusion_time) / kStepsPerScale
                             : longest / kStepsInLongest;
  const double rate = std::max(all.change_rate, relaxation_rate(process));
  const double step = std::min(passage, 1 / (kStepsPerScale * rate));
  return step > 0 && std::isfinite(step) ? std::optional(round_step(step)) : std::nullopt;
}

double rounding_error(double time, double dt) {
  return std::numeric_limits<double>::epsilon() * time * std::sqrt(time / dt);
}

double step_bias(const detail::Process& process, double dt, double latest) {
  constexpr double kMaxFollowedSteps = 1 << 21;
  const auto steps =
      static_cast<std::uint64_t>(std::min(std::ceil(latest / dt), kMaxFollowedSteps));
  const double difference = classical_passage_time(process, dt, steps) -
                            classical_passage_time(process, dt / 4, 4 * steps);
  return std::isnan(difference) ? 0 : std::abs(difference);
}

}  // namespace lockstep::inflation
