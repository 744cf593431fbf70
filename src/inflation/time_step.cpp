#include "inflation/time_step.hpp"

#include "inflation/limits.hpp"

namespace lockstep::inflation {
namespace {

constexpr int kProbes = 2048;

/// NaN if it takes more than `most_steps`.
double noiseless_passage(const detail::Process& process, double dt, std::uint64_t most_steps) {
  const detail::Course course{process.barriers, dt, std::sqrt(dt)};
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

}  // namespace

double usual_step(const detail::Process& process) {
  const auto& [lower, upper] = process.barriers;
  const double start = process.start[0];
  const bool is_closed = lower.kind != Barrier::Kind::none && upper.kind != Barrier::Kind::none;
  const double exit = lower.absorbs() ? lower.at : upper.at;
  const double other = lower.absorbs() ? upper.at : lower.at;
  const double width = (is_closed ? other : start) - exit;
  const double cell = std::abs(width) / kProbes;

  double crossing = 0;  // The time to get across, by drift or else by diffusion.
  double tail = 0;      // The tail's decay time, where nothing reflects.
  double rate = relaxation_rate(process);
  double diffusion = 0;
  detail::Coefficients last{};
  for (int i = 0; i <= kProbes; ++i) {
    detail::Point x = process.start;
    x[0] = exit + width * i / kProbes;
    const detail::Coefficients at = process.at(x);
    const double square = at.noise[0] * at.noise[0];
    const double speed = std::abs(at.drift[0]) + square / std::abs(10 * width);
    if (i > 0) {
      const double steepness = (at.noise[0] - last.noise[0]) / cell;
      rate = std::max({rate, std::abs(at.drift[0] - last.drift[0]) / cell, steepness * steepness});
      crossing += cell / speed;
    }
    tail = std::max(tail, square / (speed * speed));
    diffusion = std::max(diffusion, square);
    last = at;
  }
  const double step = is_closed ? std::min(crossing / 1000, width * width / diffusion / 100)
                                : (crossing + 100 * tail) / 2000;
  const double bounded = rate > 0 ? std::min(step, 0.02 / rate) : step;
  const double unit = std::pow(10.0, std::floor(std::log10(bounded * 1.001)));
  return std::floor(bounded * 1.001 / unit) * unit;
}

double step_bias(const detail::Process& process, double dt) {
  const double change = noiseless_passage(process, dt, kMostSurveyedSteps) -
                        noiseless_passage(process, dt / 4, 4 * kMostSurveyedSteps);
  return std::isnan(change) ? 0 : std::abs(change);
}

}  // namespace lockstep::inflation
