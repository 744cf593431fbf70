/// Tabulates the progress coordinate, and its coefficients.
#include "inflation/surface/progress.hpp"

#include <algorithm>
#include <cmath>
#include <memory>
#include <numeric>

#include "inflation/models/potential.hpp"

namespace lockstep::inflation {
namespace {

using detail::Point;

/// A state, with the coordinate's value and gradient there.
struct Station {
  Point x;
  double radius;
  double q;
  Point gradient;
};

/// The coordinate's drift and noise, as splines.
struct Stretch {
  Spline drift;
  Spline noise;
};

/// The process of the coordinate, on the noiseless path and behind its start.
struct ReducedModel {
  static constexpr int kComponents = 1;
  static constexpr int kNoises = 1;

  std::shared_ptr<const std::vector<Stretch>> stretches;
  double first;    ///< Where the noiseless path starts.
  double forward;  ///< The sign of the coordinate's change along that path.
  double initial;
  Barriers bounds;

  [[nodiscard]] std::array<double, 1> start() const { return {initial}; }
  [[nodiscard]] Barriers barriers() const { return bounds; }
  [[nodiscard]] detail::DriftAndNoise<double, 1> drift_with_noise(
      const std::array<double, 1>& q) const {
    const Stretch& stretch = (q[0] - first) * forward >= 0 ? stretches->front() : stretches->back();
    return {{stretch.drift.view().value(q[0])}, {stretch.noise.view().value(q[0])}};
  }
};

class ProgressBuilder {
 public:
  ProgressBuilder(const HostSurfaceModel& model, const Point& centre, double dt)
      : model_(model), dt_(dt) {
    model_.geometry.progress.centre = centre;
  }

  /// Returns nothing if the radius turns back, or if the path is too short for a spline.
  std::optional<Progress> build(const NoiselessPath& path) {
    constexpr std::size_t kMinStations = 4;
    const std::vector<Station> stations = stations_on(path);
    if (stations.size() < kMinStations) {
      return std::nullopt;
    }
    std::vector<double> rows = tabulate(stations);
    model_.geometry.progress.rows = rows.data();
    std::vector<Stretch> stretches{stretch_of(stations)};
    const std::vector<Station> behind = stations_behind(stations.front(), stations.back());
    if (behind.size() >= kMinStations) {
      stretches.push_back(stretch_of(behind));
    }
    const double end = stations.back().q;
    const double wall = behind.size() >= kMinStations ? behind.back().q : stations.front().q;
    const double start = model_.progress(model_.initial).value;
    if (!((end - start) * forward_ > 0)) {
      return std::nullopt;
    }
    const ReducedModel reduced{std::make_shared<const std::vector<Stretch>>(std::move(stretches)),
                               stations.front().q, forward_,
                               std::clamp(start, std::min(end, wall), std::max(end, wall)),
                               forward_ < 0 ? Barriers{absorbing(end), reflecting(wall)}
                                            : Barriers{reflecting(wall), absorbing(end)}};
    return Progress{model_.geometry.progress, std::move(rows), detail::process_of(reduced)};
  }

 private:
  [[nodiscard]] const Point& centre() const { return model_.geometry.progress.centre; }

  [[nodiscard]] Point outward(const Point& x) const {
    const double radius = field_distance(model_, x, centre());
    Point direction{};
    for (int k = 0; k < model_.formulas.noises(); ++k) {
      direction[k] = (x[k] - centre()[k]) / radius;
    }
    return direction;
  }

  /// On the path q is the radius, and a change of the state moves q as far as the path moves in the
  /// time that the change adds.
  std::vector<Station> stations_on(const NoiselessPath& path) {
    forward_ = field_distance(model_, path.states.back(), centre()) >
                       field_distance(model_, path.states.front(), centre())
                   ? 1
                   : -1;
    std::vector<Station> stations;
    for (std::size_t i = 0; i < path.states.size(); ++i) {
      const Point& x = path.states[i];
      const double radius = field_distance(model_, x, centre());
      const Point drift = rates_at(model_, x).drift;
      const double speed = std::inner_product(drift.begin(), drift.end(), outward(x).begin(), 0.0);
      if (i + 1 == path.states.size() && i > 1) {
        stations.pop_back();  // The last step may be too short for a spline.
      }
      if (!(speed * forward_ > 0) || (i > 0 && !((radius - stations.back().q) * forward_ > 0))) {
        return {};
      }
      Station& station = stations.emplace_back(Station{x, radius, radius});
      std::ranges::transform(path.time_gradients[i], station.gradient.begin(),
                             [&](double slope) { return -speed * slope; });
    }
    return stations;
  }

  /// The ray reaches the wall, the centre, or twice the path's length.
  [[nodiscard]] std::vector<Station> stations_behind(const Station& first,
                                                     const Station& last) const {
    constexpr int kStations = 256;
    const Wall& wall = model_.geometry.wall;
    const double far = wall.inward == forward_ && centre() == Point{}
                           ? wall.radius
                           : std::max(0.0, 3 * first.radius - 2 * last.radius);
    const Point direction = outward(first.x);
    std::vector<Station> stations{first};
    for (int i = 1; i <= kStations; ++i) {
      const double radius = std::lerp(first.radius, far, i / (kStations + 1e-6));
      Point x = first.x;
      for (int k = 0; k < model_.formulas.noises(); ++k) {
        x[k] = centre()[k] + radius * direction[k];
      }
      const auto [q, gradient] = model_.progress(x);
      const Station station{x, radius, q, gradient};
      const auto [drift, noise] = coefficients_at(station);
      const bool is_past_wall = (field_distance(model_, x, {}) - wall.radius) * wall.inward < 0;
      if (is_past_wall || !std::isfinite(drift + noise) ||
          !((stations.back().q - q) * forward_ > 0)) {
        break;
      }
      stations.push_back(station);
    }
    return stations;
  }

  /// The drift has Ito's term for the curvature of a sphere, which stays finite near its centre.
  [[nodiscard]] std::array<double, 2> coefficients_at(const Station& station) const {
    const HostSurfaceModel::Departure rates = rates_at(model_, station.x);
    const Point direction = outward(station.x);
    double drift = 0;
    double variance = 0;
    double across = 0;
    for (int c = 0; c < model_.components(); ++c) {
      const double square = rates.sigma[c] * rates.sigma[c];
      drift += station.gradient[c] * rates.drift[c];
      variance += station.gradient[c] * station.gradient[c] * square;
      across += (1 - direction[c] * direction[c]) * square;
    }
    const double radius = std::max(station.radius, std::sqrt(across * dt_));
    return {drift + across / (2 * radius), std::sqrt(variance)};
  }

  [[nodiscard]] Stretch stretch_of(std::vector<Station> stations) const {
    std::ranges::sort(stations, {}, &Station::q);
    std::vector<Knot> drifts;
    std::vector<Knot> noises;
    for (const Station& station : stations) {
      const auto [drift, noise] = coefficients_at(station);
      drifts.push_back({station.q, {drift}});
      noises.push_back({station.q, {noise}});
    }
    return {Spline(fitted_spline(drifts)), Spline(fitted_spline(noises))};
  }

  /// Interpolates the stations onto even steps of the radius.
  std::vector<double> tabulate(std::vector<Station> stations) {
    std::ranges::sort(stations, {}, &Station::radius);
    ProgressCoordinate& coordinate = model_.geometry.progress;
    coordinate.first_radius = stations.front().radius;
    coordinate.rows_per_radius =
        (kProgressRows - 1) / (stations.back().radius - stations.front().radius);
    std::vector<std::vector<Knot>> columns(kProgressColumns);
    for (const Station& station : stations) {
      const Point direction = outward(station.x);
      double offset = 0;
      for (int c = 0; c < kMaxComponents; ++c) {
        columns[c].push_back({station.radius, {station.gradient[c] - direction[c]}});
        offset -= columns[c].back().cubic[0] * station.x[c];
      }
      columns.back().push_back({station.radius, {offset}});
    }
    std::vector<double> rows(std::size_t{kProgressRows} * kProgressColumns);
    for (std::size_t column = 0; column < columns.size(); ++column) {
      const Spline spline(fitted_spline(columns[column]));
      for (int row = 0; row < kProgressRows; ++row) {
        rows[row * columns.size() + column] =
            spline.view().value(coordinate.first_radius + row / coordinate.rows_per_radius);
      }
    }
    return rows;
  }

  HostSurfaceModel model_;
  double dt_;
  double forward_ = 0;
};

/// A state beside the path, and a state on it from which the end is as far in time.
struct Probe {
  Point beside;
  Point level;
};

/// The probes lie about as far from the path as the noise takes rare runs.
std::vector<Probe> probes_beside(HostSurfaceModel model, const NoiselessPath& path, double dt) {
  const double span = field_distance(model, path.states.front(), path.states.back());
  const auto max_steps = static_cast<std::uint64_t>(path.duration() / dt);
  std::vector<Probe> probes;
  for (const std::size_t quarter : {1, 2, 3}) {
    const Point& x = path.states[quarter * (path.states.size() - 1) / 4];
    for (int k = 0; k < 2 * model.formulas.noises(); ++k) {
      const double spread =
          3 * std::abs(rates_at(model, x).sigma[k / 2]) * std::sqrt(path.duration());
      model.initial = x;
      model.initial[k / 2] += (k % 2 == 0 ? 1 : -1) * std::clamp(spread, span / 20, span / 4);
      const double time = path.duration() - noiseless_passage_time(model, dt, max_steps);
      if (time > 0 && time < path.duration()) {
        const auto next = static_cast<std::size_t>(std::ranges::lower_bound(path.times, time) -
                                                   path.times.begin());
        const double fraction =
            (time - path.times[next - 1]) / (path.times[next] - path.times[next - 1]);
        Probe& probe = probes.emplace_back(Probe{model.initial});
        std::ranges::transform(
            path.states[next - 1], path.states[next], probe.level.begin(),
            [&](double from, double to) { return std::lerp(from, to, fraction); });
      }
    }
  }
  return probes;
}

/// The sum of the squared errors of the coordinate at the probes, in units of time.
double misfit_of(const Progress& progress, HostSurfaceModel model,
                 const std::vector<Probe>& probes) {
  model.geometry.progress = progress.coordinate;
  model.geometry.progress.rows = progress.rows.data();
  double squares = 0;
  for (const Probe& probe : probes) {
    const auto [level, gradient] = model.progress(probe.level);
    const Point drift = rates_at(model, probe.level).drift;
    const double speed = std::inner_product(drift.begin(), drift.end(), gradient.begin(), 0.0);
    const double error = (model.progress(probe.beside).value - level) / speed;
    squares += error * error;
  }
  return squares;
}

}  // namespace

double field_distance(const HostSurfaceModel& model, const Point& a, const Point& b) {
  double square = 0;
  for (int k = 0; k < model.formulas.noises(); ++k) {
    square += (a[k] - b[k]) * (a[k] - b[k]);
  }
  return std::sqrt(square);
}

std::optional<Progress> progress_along(HostSurfaceModel model, const NoiselessPath& path,
                                       double dt) {
  // Each number places a centre, in units of the way from the path's start to its end.
  std::vector<Point> centres(1);
  for (const double place : {1.25, 2.0, 4.0, 100.0, -3.0, -1.0, -0.25}) {
    Point& centre = centres.emplace_back();
    for (int k = 0; k < model.formulas.noises(); ++k) {
      centre[k] = std::lerp(path.states.front()[k], path.states.back()[k], place);
    }
  }
  const std::vector<Probe> probes = probes_beside(model, path, dt);
  std::optional<Progress> best;
  double least = HUGE_VAL;
  for (const Point& centre : centres) {
    std::optional<Progress> progress = ProgressBuilder(model, centre, dt).build(path);
    if (const double misfit = progress ? misfit_of(*progress, model, probes) : HUGE_VAL;
        misfit < least) {
      least = misfit;
      best = std::move(progress);
    }
  }
  return best;
}

}  // namespace lockstep::inflation
