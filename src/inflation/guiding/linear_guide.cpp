/// Solves for the guide of several components. No grid can cover their space, so the search starts
/// from several paths: the noiseless one, and dives toward the highest rates of growth.
#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>

#include "inflation/guiding/guide.hpp"
#include "inflation/guiding/saddle_path.hpp"

namespace lockstep::inflation {
namespace {

using detail::Point;

/// A family of histories whose action is this far below the heaviest one's doesn't count.
constexpr double kNegligibleAction = 10;

/// The noisy components' positions along a straight line from the start.
struct Ray {
  std::vector<Point> points;
  /// The distance to each point, in sigmas of one step.
  std::vector<double> lengths;
  bool meets_barrier = false;
};

/// Walks in ever longer steps, for as long as histories survive and their rate of growth rises.
Ray ray_along(const detail::Process& process, double dt, const Point& direction) {
  constexpr int kMaxPoints = 1500;
  constexpr double kGrowth = 1.0 / 32;
  Ray ray{{process.start}, {0}};
  detail::Coefficients last = process.coefficients(process.start);
  for (double distance = 0; std::ssize(ray.points) < kMaxPoints;) {
    double inverse_variance = 0;
    for (int k = 0; k < process.noises; ++k) {
      inverse_variance += direction[k] == 0
                              ? 0
                              : direction[k] * direction[k] / (dt * last.noise[k] * last.noise[k]);
    }
    const double sigma = 1 / std::sqrt(inverse_variance);
    double step = std::max(sigma / 4, distance * kGrowth);
    Point x{};
    const auto is_inside_after = [&] {
      x = process.start;
      for (int k = 0; k < process.noises; ++k) {
        x[k] += (distance + step) * direction[k];
      }
      return process.is_inside(x);
    };
    while (!is_inside_after() && step > sigma / 4) {
      step /= 2;
    }
    const detail::Coefficients at = process.coefficients(x);
    ray.meets_barrier = !process.is_inside(x);
    const bool rises = at.rate > last.rate && at.rate < HUGE_VAL && step > 0;
    if (ray.meets_barrier || !rises) {
      break;
    }
    distance += step;
    last = at;
    ray.points.push_back(x);
    ray.lengths.push_back(ray.lengths.back() + step / sigma);
  }
  return ray;
}

/// The directions of each noisy component, and that of the rate's steepest rise.
std::vector<Point> dive_directions(const detail::Process& process, double dt) {
  const detail::Coefficients at = process.coefficients(process.start);
  std::vector<Point> directions;
  Point uphill{};
  for (int k = 0; k < process.noises; ++k) {
    Point x = process.start;
    x[k] += std::sqrt(dt) * std::abs(at.noise[k]);
    uphill[k] = (process.coefficients(x).rate - at.rate) * std::abs(at.noise[k]);
    for (const double sign : {-1, 1}) {
      directions.emplace_back()[k] = sign;
    }
  }
  if (process.noises > 1) {
    directions.push_back(uphill);
  }
  return directions;
}

/// The heaviest of the paths that go along a ray at a steady speed, and then stay at its end.
NoisyPath best_dive(const SaddleSearch& search, const Ray& ray, int steps) {
  NoisyPath best{.action = -HUGE_VAL};
  for (int duration = steps; duration > 0; duration = duration * 2 / 3) {
    NoisyPath path = search.follow(
        steps, [&](int step, const Point& /*x*/, const Point& mean, const Point& sigmas) {
          const double length = ray.lengths.back() * std::min(1.0, (step + 1.0) / duration);
          const auto next = static_cast<std::size_t>(
              std::lower_bound(ray.lengths.begin() + 1, ray.lengths.end() - 1, length) -
              ray.lengths.begin());
          const double fraction =
              (length - ray.lengths[next - 1]) / (ray.lengths[next] - ray.lengths[next - 1]);
          Point noise{};
          for (int k = 0; k < kMaxComponents; ++k) {
            const double target = std::lerp(ray.points[next - 1][k], ray.points[next][k], fraction);
            noise[k] = sigmas[k] == 0 ? 0 : (target - mean[k]) / sigmas[k];
          }
          return noise;
        });
    if (path.action > best.action) {
      best = std::move(path);
    }
  }
  return best;
}

/// Two paths are of one family if their noises differ by less than one standard deviation in all.
bool is_same_family(const NoisyPath& a, const NoisyPath& b) {
  double squares = 0;
  for (std::size_t step = 0; step < a.noises.size(); ++step) {
    for (int k = 0; k < kMaxComponents; ++k) {
      squares += (a.noises[step][k] - b.noises[step][k]) * (a.noises[step][k] - b.noises[step][k]);
    }
  }
  return squares < 1;
}

Guide guide_around(const Saddle& saddle, int components) {
  constexpr double kUnknown = std::numeric_limits<double>::quiet_NaN();
  Guide guide{{.log_weight = std::numeric_limits<double>::lowest(),
               .mean = kUnknown,
               .variance = kUnknown}};
  for (const Point& x : saddle.path.states) {
    guide.path.push_back(x[0]);
  }
  std::vector<double>& table = guide.linear_proposals;
  for (std::size_t step = 0; step < saddle.feedback.size(); ++step) {
    const Feedback& feedback = saddle.feedback[step];
    table.insert(table.end(), saddle.path.noises[step].begin(),
                 saddle.path.noises[step].begin() + components);
    for (const Matrix* matrix : {&feedback.gain, &feedback.factor}) {
      for (const Point& row : std::span(*matrix).first(components)) {
        table.insert(table.end(), row.begin(), row.begin() + components);
      }
    }
    table.push_back(feedback.log_determinant);
  }
  return guide;
}

/// A guide without importance sampling, which misses all the weight.
Guide declined_guide(NoisyPath noiseless, int components) {
  Feedback none{};
  for (int k = 0; k < components; ++k) {
    none.factor[k][k] = 1;
  }
  const std::vector feedback(noiseless.noises.size(), none);
  Guide guide = guide_around({std::move(noiseless), feedback}, components);
  guide.grid.missed_fraction = 1;
  return guide;
}

}  // namespace

Guide solve_linear_guide(const detail::Process& process, double dt, int steps) {
  const SaddleSearch search(process, dt);
  const NoisyPath noiseless = search.follow(steps, [](auto&&... /*step*/) { return Point{}; });
  const auto survives = [&](const NoisyPath& path) {
    return std::ranges::all_of(path.states, [&](const Point& x) { return process.is_inside(x); });
  };
  std::vector<Saddle> families{search.climb(noiseless)};
  if (!survives(families[0].path)) {
    families.clear();
  }
  // Past a barrier the rate is capped, so a dive can climb as if it slid along that barrier.
  double pile_up = -HUGE_VAL;
  double surest_pile_up = -HUGE_VAL;
  for (const Point& direction : dive_directions(process, dt)) {
    const Ray ray = ray_along(process, dt, direction);
    if (ray.points.size() < 2) {
      continue;
    }
    const double max_rate =
        ray.meets_barrier ? process.coefficients(ray.points.back()).rate : HUGE_VAL;
    const SaddleSearch capped(process, dt, max_rate);
    const NoisyPath dive = best_dive(capped, ray, steps);
    if (!std::isfinite(dive.action)) {
      continue;
    }
    Saddle found = capped.climb(dive);
    const bool reaches_cap = std::ranges::any_of(found.path.states, [&](const Point& x) {
      return !(process.coefficients(x).rate < max_rate * (1 - 1e-3));
    });
    if (reaches_cap) {
      pile_up = std::max(pile_up, found.path.action);
      surest_pile_up = std::max(surest_pile_up, survives(dive) ? dive.action : -HUGE_VAL);
    } else if (survives(found.path)) {
      families.push_back(std::move(found));
    }
  }
  const auto action = [](const Saddle& saddle) { return saddle.path.action; };
  const auto best = std::ranges::max_element(families, {}, action);
  const double heaviest = best == families.end() ? -HUGE_VAL : action(*best);
  const auto is_rival = [&](const Saddle& other) {
    return action(other) > heaviest - kNegligibleAction && !is_same_family(other.path, best->path);
  };
  const auto maximum = std::ranges::find_if(families, [&](const Saddle& saddle) {
    return saddle.is_maximum && is_same_family(saddle.path, best->path);
  });
  if (maximum != families.end() && std::ranges::none_of(families, is_rival) &&
      pile_up < heaviest - kNegligibleAction) {
    return guide_around(*maximum, process.components);
  }
  Guide guide = declined_guide(noiseless, process.components);
  guide.is_at_cutoff = pile_up > heaviest;
  // Keeping within a sigma of a path costs each step less than one in the log-weight.
  guide.grid.log_weight =
      std::max(guide.grid.log_weight, std::max(surest_pile_up, heaviest) - steps);
  return guide;
}

}  // namespace lockstep::inflation
