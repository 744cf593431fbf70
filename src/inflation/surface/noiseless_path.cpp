/// Integrates the noiseless path forward, and its adjoint backward.
#include "inflation/surface/noiseless_path.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

namespace lockstep::inflation {
namespace {

using detail::Point;

Point along(Point x, double time, const Point& rate) {
  for (std::size_t c = 0; c < x.size(); ++c) {
    x[c] += time * rate[c];
  }
  return x;
}

double dot(const Point& a, const Point& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

Point runge_kutta(const HostSurfaceModel& model, const Point& x, double h) {
  const Point k1 = rates_at(model, x).drift;
  const Point k2 = rates_at(model, along(x, h / 2, k1)).drift;
  const Point k3 = rates_at(model, along(x, h / 2, k2)).drift;
  const Point k4 = rates_at(model, along(x, h, k3)).drift;
  return along(x, h / 6, along(along(k1, 1, k4), 2, along(k2, 1, k3)));
}

/// A small change of a component, for a finite difference.
double difference_step(const HostSurfaceModel& model, const Point& x, int c) {
  const HostSurfaceModel::Departure rates = rates_at(model, x);
  return 1e-6 * std::max({std::abs(x[c]), std::sqrt(dot(rates.sigma, rates.sigma)), 1e-100});
}

template <class Function>
Point gradient_of(const HostSurfaceModel& model, const Point& x, const Function& f) {
  Point gradient{};
  for (int c = 0; c < model.components(); ++c) {
    Point above = x;
    Point below = x;
    const double step = difference_step(model, x, c);
    above[c] += step;
    below[c] -= step;
    gradient[c] = (f(above) - f(below)) / (above[c] - below[c]);
  }
  return gradient;
}

/// A step is a hundredth of the time in which the drift changes along the path, and a tenth of the
/// time in which any component relaxes. The scheme is of first order in the noise's gradient, which
/// so gets a thousandth.
double suitable_step(const HostSurfaceModel& model, const Point& x) {
  const HostSurfaceModel::Departure at = rates_at(model, x);
  Point acceleration{};
  Point stiffness{};
  Point steepness{};
  for (int c = 0; c < model.components(); ++c) {
    Point moved = x;
    moved[c] += difference_step(model, x, c);
    const HostSurfaceModel::Departure near = rates_at(model, moved);
    for (int row = 0; row < model.components(); ++row) {
      const double slope = (near.drift[row] - at.drift[row]) / (moved[c] - x[c]);
      const double noise_slope = (near.sigma[row] - at.sigma[row]) / (moved[c] - x[c]);
      acceleration[row] += slope * at.drift[c];
      stiffness[row] += std::abs(slope);
      steepness[row] += c < model.formulas.noises() ? noise_slope * noise_slope : 0;
    }
  }
  const double change = std::sqrt(dot(acceleration, acceleration) / dot(at.drift, at.drift));
  return 1 / std::fmax(100 * change, std::max(10 * std::ranges::max(stiffness),
                                              1000 * std::ranges::max(steepness)));
}

/// The part of a step of length h after which the path is on the surface.
double step_to_surface(const HostSurfaceModel& model, const Point& x, double h) {
  constexpr int kBisections = 50;
  double inside = 0;
  for (int i = 0; i < kBisections; ++i) {
    const double middle = std::midpoint(inside, h);
    (model.margin(runge_kutta(model, x, middle)).value > 0 ? inside : h) = middle;
  }
  return h;
}

/// On the surface, the remaining time is the margin over its rate of fall. Before that, its
/// gradient is carried back by the transpose of each step's Jacobian.
std::vector<Point> time_gradients_along(const HostSurfaceModel& model,
                                        const std::vector<Point>& states,
                                        const std::vector<double>& steps) {
  std::vector<Point> gradients(states.size());
  const Point normal =
      gradient_of(model, states.back(), [&](const Point& x) { return model.margin(x).value; });
  gradients.back() = along({}, -1 / dot(normal, rates_at(model, states.back()).drift), normal);
  for (std::size_t i = steps.size(); i-- > 0;) {
    gradients[i] = gradient_of(model, states[i], [&](const Point& x) {
      return dot(gradients[i + 1], along(runge_kutta(model, x, steps[i]), -1, states[i + 1]));
    });
  }
  const auto is_finite = [](const Point& gradient) {
    return std::isfinite(dot(gradient, gradient));
  };
  return std::ranges::all_of(gradients, is_finite) ? gradients : std::vector<Point>();
}

}  // namespace

HostSurfaceModel::Departure rates_at(const HostSurfaceModel& model, const Point& x) {
  return model.departure({.dt = 1, .sqrt_dt = 1}, x);
}

double first_time_scale(const HostSurfaceModel& model) {
  const HostSurfaceModel::Departure at = rates_at(model, model.initial);
  const auto margin = [&](const Point& x) { return model.margin(x).value; };
  const Point normal = gradient_of(model, model.initial, margin);
  double variance = 0;
  for (int k = 0; k < model.components(); ++k) {
    variance += normal[k] * at.sigma[k] * normal[k] * at.sigma[k];
  }
  const double distance = margin(model.initial);
  const double time =
      std::fmin(distance / std::abs(dot(normal, at.drift)), distance * distance / variance);
  // Where the margin has no slope, as at the centre of a sphere, the noise must move the start.
  if (time < HUGE_VAL) {
    return time;
  }
  double longer = 1e-12;
  while (longer < 1e12 && margin(along(model.initial, std::sqrt(longer), at.sigma)) > 0 &&
         margin(along(model.initial, -std::sqrt(longer), at.sigma)) > 0) {
    longer *= 2;
  }
  return longer;
}

NoiselessPath follow_noiseless_path(const HostSurfaceModel& model, Point from, double max_step) {
  constexpr std::size_t kMaxStates = 1 << 17;
  NoiselessPath path{.states = {from}, .times = {0}};
  std::vector<double> steps;
  while (path.states.size() < kMaxStates) {
    const Point x = path.states.back();
    double h = std::fmin(suitable_step(model, x), max_step);
    Point next = runge_kutta(model, x, h);
    const double margin = model.margin(next).value;
    if (!std::isfinite(margin + dot(next, next)) || next == x) {
      break;
    }
    path.step = std::min(path.step, h);
    if (margin <= 0) {
      h = step_to_surface(model, x, h);
      next = runge_kutta(model, x, h);
    }
    path.states.push_back(next);
    steps.push_back(h);
    path.times.push_back(path.duration() + h);
    if (margin <= 0) {
      path.time_gradients = time_gradients_along(model, path.states, steps);
      return path;
    }
  }
  // A path that runs away may need ever shorter steps, which say nothing about the runs that end.
  path.step = std::fmin(suitable_step(model, from), max_step);
  return path;
}

double noiseless_passage_time(const HostSurfaceModel& model, double dt, std::uint64_t max_steps) {
  const detail::StepScheme scheme{.dt = dt};
  Point x = model.initial;
  double before = model.margin(x).value;
  for (std::uint64_t step = 0; step < max_steps && before > 0; ++step) {
    HostSurfaceModel::Departure from = model.departure(scheme, x);
    from.ito = {};
    x = model.heun(scheme, from, {});
    const double after = model.margin(x).value;
    if (after <= 0) {
      return (static_cast<double>(step) + before / (before - after)) * dt;
    }
    before = after;
  }
  return std::numeric_limits<double>::quiet_NaN();
}

}  // namespace lockstep::inflation
