#include "inflation/time_step.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "io/text/strings.hpp"

namespace lockstep::inflation {
namespace {

constexpr int kProbes = 2048;
constexpr double kStepsPerScale = 100;
/// Without drift a tail has no end. It counts for this many diffusion times.
constexpr double kLongestTail = 1e6;

/// The fastest rate at which the other components relax by themselves.
double relaxation_rate(const detail::Process& process) {
  double fastest = 0;
  for (int c = 1; c < process.components; ++c) {
    detail::Point x = process.start;
    const double nudge = 1e-6 * (x[c] == 0 ? 1e-6 : x[c]);
    x[c] += nudge;
    fastest = std::max(
        fastest, std::abs((process.at(x).drift[c] - process.at(process.start).drift[c]) / nudge));
  }
  return fastest;
}

struct Scales {
  double drifting = 0;  ///< The time to get across by drift alone, and by diffusion alone.
  double diffusing = HUGE_VAL;
  double tail = 0;    ///< The longest time for which diffusion can hold out against drift.
  double change = 0;  ///< The fastest rate at which a run's coefficients change.
};

Scales scales_between(const detail::Process& process, double from, double to) {
  const double width = std::abs(to - from);
  const double cell = width / kProbes;
  Scales scales;
  detail::Coefficients last{};
  for (int i = 0; i <= kProbes; ++i) {
    detail::Point x = process.start;
    x[0] = std::lerp(from, to, static_cast<double>(i) / kProbes);
    const detail::Coefficients at = process.at(x);
    const double square = at.noise[0] * at.noise[0];
    scales.diffusing = std::min(scales.diffusing, width * width / square);
    scales.tail = std::max(scales.tail, std::min(square / (at.drift[0] * at.drift[0]),
                                                 kLongestTail * width * width / square));
    if (i > 0) {
      const double steepness = (at.noise[0] - last.noise[0]) / cell;
      scales.drifting += cell / std::abs(at.drift[0]);
      scales.change = std::max(
          {scales.change, std::abs(at.drift[0] - last.drift[0]) / cell, steepness * steepness});
    }
    last = at;
  }
  return scales;
}

bool is_closed(const Barriers& barriers) {
  return barriers.lower.kind != Barrier::Kind::none && barriers.upper.kind != Barrier::Kind::none;
}

}  // namespace

double noiseless_passage(const detail::Process& process, double dt, std::uint64_t most_steps) {
  const detail::Schedule course{process.barriers, dt, std::sqrt(dt)};
  detail::Point x = process.start;
  for (std::uint64_t step = 0; step < most_steps; ++step) {
    const auto move = process.move(course, x);
    const detail::Gate exit = gate_of(process.barriers, Barrier::Kind::absorbing, move.leap);
    if (exit.mean <= 0) {
      return (static_cast<double>(step) + detail::typical_crossing(exit.from, exit.mean)) * dt;
    }
    x = move.mean;
    x[0] = detail::within(process.barriers, x[0]);
  }
  return std::numeric_limits<double>::quiet_NaN();
}

double round_step(double step) {
  step *= 1.001;
  const double unit = std::pow(10.0, std::floor(std::log10(step)));
  return io::parse_real(fmt::format("{:.1g}", std::floor(step / unit) * unit)).value_or(step);
}

double longest_step(const detail::Process& process) {
  // The noise of a step may be up to a quarter of the barriers' distance.
  const auto& [lower, upper] = process.barriers;
  return is_closed(process.barriers) ? scales_between(process, lower.at, upper.at).diffusing / 16
                                     : HUGE_VAL;
}

std::optional<double> usual_step(const detail::Process& process) {
  const auto& [lower, upper] = process.barriers;
  const double exit = lower.absorbs() ? lower.at : upper.at;
  const double other = lower.absorbs() ? upper.at : lower.at;
  const Scales way = scales_between(process, exit, process.start[0]);
  const Scales all = is_closed(process.barriers) ? scales_between(process, exit, other) : way;

  // Where nothing reflects, the tail is long, and its length sets the step.
  constexpr double kDiffusionTimes = 10;
  constexpr double kTailTimes = 100;
  constexpr double kStepsInLongest = 2000;
  const double longest =
      std::min(way.drifting, kDiffusionTimes * way.diffusing) + kTailTimes * way.tail;
  const double passage = is_closed(process.barriers)
                             ? std::min(way.drifting, all.diffusing) / kStepsPerScale
                             : longest / kStepsInLongest;
  const double rate = std::max(all.change, relaxation_rate(process));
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
  const double change =
      noiseless_passage(process, dt, steps) - noiseless_passage(process, dt / 4, 4 * steps);
  return std::isnan(change) ? 0 : std::abs(change);
}

}  // namespace lockstep::inflation
