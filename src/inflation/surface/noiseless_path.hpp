/// The path of a passage to a surface without noise, and the gradient of the e-folds along it,
/// which is that of the classical delta N formalism.
#pragma once

#include <vector>

#include "inflation/typed/tapes.hpp"
#include "lockstep/inflation/kernels/process.hpp"

namespace lockstep::inflation {

struct NoiselessPath {
  /// The states, from the start on. If the path ends, the last one lies on the surface.
  std::vector<detail::Point> states;
  /// For a path that ends: the gradient of the time that remains, at each state.
  std::vector<detail::Point> time_gradients;
  std::vector<double> times;  ///< The time at which the path reaches each state.
  /// A time step that suits the coefficients all along the path.
  double step = HUGE_VAL;

  [[nodiscard]] double duration() const { return times.back(); }
  [[nodiscard]] bool ends() const { return !time_gradients.empty(); }
};

/// Integrates the drift by the classical Runge-Kutta method, with steps of at most `max_step`.
NoiselessPath follow_noiseless_path(const HostSurfaceModel& model, detail::Point from,
                                    double max_step);

/// The drift and the noise per unit of time.
HostSurfaceModel::Departure rates_at(const HostSurfaceModel& model, const detail::Point& x);

/// The time in which the drift or the noise at the start would use up the margin to the end.
double first_time_scale(const HostSurfaceModel& model);

/// The time to the end without noise, by the runs' own scheme. It is NaN if that takes more than
/// `max_steps` steps.
double noiseless_passage_time(const HostSurfaceModel& model, double dt, std::uint64_t max_steps);

}  // namespace lockstep::inflation
