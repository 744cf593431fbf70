/// One step of a run with several noises, which ends on a surface and may be reflected at a sphere.
///
/// The step is Heun's predictor and corrector, with Ito's correction. It is of weak order two in
/// the drift. A noise that depends on the state leaves an error of first order, in proportion to
/// the square of its gradient. Near a surface, the run's distance from it is a Brownian bridge.
/// Importance sampling acts on one combination of the noises, along which the run's progress
/// changes fastest.
#pragma once

#include "lockstep/inflation/kernels/passage_step.hpp"

namespace lockstep::inflation {

/// The number of rows in the table of a `ProgressCoordinate`, and of numbers in a row.
inline constexpr int kProgressRows = 4096;
inline constexpr int kProgressColumns = kMaxComponents + 1;

/// One number that says how far a run has come: q = r + c(r) . x + offset(r), where r is the
/// distance of the fields from a centre. The table of c makes the surfaces of equal q tangent to
/// those of equal e-folds to go, all along the noiseless path.
struct ProgressCoordinate {
  std::array<double, kMaxComponents> centre;
  double first_radius;
  double rows_per_radius;
  const double* rows;  ///< Each row has c, and then the offset.
};

/// A reflecting sphere around the origin of the fields.
struct Wall {
  double radius;
  double inward;  ///< This is -1 if the runs are inside the sphere, 1 if outside, and 0 for none.
};

struct SurfaceGeometry {
  Wall wall;
  ProgressCoordinate progress;
};

/// A function of the state, with its gradient by the components that have a noise.
template <int N>
struct Sloped {
  double value;
  std::array<double, N> gradient;
};

/// `Formulas` gives the numbers of `components` and `noises`, which are at most N. Its function
/// `coefficients` writes the drifts, the noises b_k and the terms b_k d b_k / d x_k. Its function
/// `margins` writes the margin to the end, which is positive before it, and the margin's gradient.
template <class Formulas, int N>
struct SurfaceModel {
  static constexpr int kComponents = N;
  static constexpr bool kEndsOnSurface = true;
  using Vector = std::array<double, N>;

  Formulas formulas;
  Vector initial;
  SurfaceGeometry geometry;

  [[nodiscard]] Vector start() const { return initial; }
  [[nodiscard]] LOCKSTEP_HD int components() const { return formulas.components(); }

  template <class Batch, class Steer>
  LOCKSTEP_HD double step(const Batch& batch, Vector& x, random::Counter counter,
                          Steer& steering) const {
    const Departure from = departure(batch.scheme, x);
    const std::array<std::uint32_t, 4> words = random::four_words(batch.stream.bits(counter));
    const float exponential =
        geometry.wall.inward != 0 ? random::exponential_of<float>(words[2]) : 0;
    if constexpr (std::is_same_v<Steer, Steering>) {
      if (steering.covers(counter.step)) {
        return steered_step(batch, from, x, counter, steering, {words, exponential});
      }
    }
    Vector normals{};
    if (formulas.noises() > 2) {
      normals = further_normals(batch.stream, counter);
    } else {
      const std::array<float, 2> pair = random::normals_of<float>(words[0], words[1]);
      each_noise([&](int k) { normals[k] = pair[k % 2]; });
    }
    const Arrival arrival = arrive(batch.scheme, from, normals, exponential);
    const bool is_absorbed = random::uniform_of<double>(words[3]) < arrival.hit_probability;
    return finish(batch.stream, counter, arrival, is_absorbed, x);
  }

  [[nodiscard]] LOCKSTEP_HD Sloped<N> margin(const Vector& x) const {
    std::array<double, N + 1> results{};
    formulas.margins(x.data(), results.data());
    Sloped<N> found{results[0], {}};
    each_noise([&](int k) { found.gradient[k] = results[k + 1]; });
    return found;
  }

  /// The coordinate and its gradient by all components, on the assumption that c varies slowly.
  [[nodiscard]] LOCKSTEP_HD Sloped<N> progress(const Vector& x) const {
    const ProgressCoordinate& coordinate = geometry.progress;
    Sloped<N> q = distance_from(coordinate.centre, x);
    const auto [row, fraction] = detail::locate<kProgressRows>((q.value - coordinate.first_radius) *
                                                               coordinate.rows_per_radius);
    const double* numbers = coordinate.rows + std::int64_t{row} * kProgressColumns;
    const auto entry = [&, fraction = fraction](int column) {
      return std::fma(fraction, numbers[column + kProgressColumns] - numbers[column],
                      numbers[column]);
    };
    q.value += entry(kMaxComponents);
    each_component([&](int c) {
      q.value = std::fma(entry(c), x[c], q.value);
      q.gradient[c] += entry(c);
    });
    return q;
  }

  /// The state at a step's start, with the step's drift and the noises' standard deviations.
  struct Departure {
    Vector x;
    Vector drift;
    Vector sigma;
    Vector ito;
  };

  [[nodiscard]] LOCKSTEP_HD Departure departure(const detail::StepScheme& scheme,
                                                const Vector& x) const {
    std::array<double, std::size_t{3} * N>
        results;  // NOLINT(*-member-init): the formulas set those in use.
    formulas.coefficients(x.data(), results.data());
    Departure from{x, {}, {}, {}};
    each_component([&](int c) { from.drift[c] = scheme.dt * results[c]; });
    each_noise([&](int k) {
      from.sigma[k] = scheme.sqrt_dt * results[components() + k];
      from.ito[k] = scheme.dt * results[2 * components() + k];
    });
    return from;
  }

  /// Where the step ends for these normal numbers, before any reflection.
  [[nodiscard]] LOCKSTEP_HD Vector heun(const detail::StepScheme& scheme, const Departure& from,
                                        const Vector& normals) const {
    Vector y = from.x;
    each_component([&](int c) { y[c] += std::fma(from.sigma[c], normals[c], from.drift[c]); });
    const Departure at = departure(scheme, y);
    each_component([&](int c) {
      y[c] = from.x[c] + std::fma(from.sigma[c] + at.sigma[c], normals[c],
                                  from.drift[c] + at.drift[c] - from.ito[c]) /
                             2;
    });
    return y;
  }

 private:
  using Steering = detail::Steering;
  static constexpr double kMinSigma = 1e-150;

  struct Arrival {
    Vector x;
    /// The distances of the step's ends from the surface, in units of the margin's sigma.
    double from;
    double distance;
    double hit_probability;
  };

  struct StepWords {
    std::array<std::uint32_t, 4> words;
    float exponential;
  };

  template <class Visit>
  LOCKSTEP_HD void each_component(const Visit& visit) const {
    LOCKSTEP_UNROLL_BY(N)
    for (int c = 0; c < formulas.components(); ++c) {
      visit(c);
    }
  }
  template <class Visit>
  LOCKSTEP_HD void each_noise(const Visit& visit) const {
    LOCKSTEP_UNROLL_BY(N)
    for (int k = 0; k < formulas.noises(); ++k) {
      visit(k);
    }
  }

  [[nodiscard]] LOCKSTEP_HD Sloped<N> distance_from(
      const std::array<double, kMaxComponents>& centre, const Vector& x) const {
    Sloped<N> r{0, {}};
    each_noise([&](int k) {
      r.gradient[k] = x[k] - centre[k];
      r.value = std::fma(r.gradient[k], r.gradient[k], r.value);
    });
    r.value = std::sqrt(r.value);
    const double inverse = 1 / (r.value + kMinSigma);
    each_noise([&](int k) { r.gradient[k] *= inverse; });
    return r;
  }

  /// The standard deviation of a function's change in the step.
  [[nodiscard]] LOCKSTEP_HD double sigma_of(const Sloped<N>& f, const Departure& from) const {
    double square = 0;
    each_noise([&](int k) {
      const double term = f.gradient[k] * from.sigma[k];
      square = std::fma(term, term, square);
    });
    return std::sqrt(square) + kMinSigma;
  }

  /// The function's change for a unit of noise along a direction.
  [[nodiscard]] LOCKSTEP_HD double slope_along(const Sloped<N>& f, const Departure& from,
                                               const Vector& direction) const {
    double slope = 0;
    each_noise(
        [&](int k) { slope = std::fma(f.gradient[k] * from.sigma[k], direction[k], slope); });
    return slope;
  }

  [[nodiscard]] LOCKSTEP_HD Vector further_normals(const random::Stream& stream,
                                                   random::Counter counter) const {
    Vector normals{};
    std::array<float, 4> four{};
    each_noise([&](int k) {
      if (k % 4 == 0) {
        counter.draw = static_cast<std::uint16_t>(detail::kCrossing + 1 + k / 4);
        four = random::four_normals<float>(stream.bits(counter));
      }
      normals[k] = four[k % 4];
    });
    return normals;
  }

  /// The distances from the end's surface, of the step's start and of the point y. A margin
  /// without noise, such as one of the momenta, is crossed along a straight line.
  [[nodiscard]] LOCKSTEP_HD detail::BarrierDistance distance_to_end(const Departure& from,
                                                                    const Vector& y,
                                                                    const Vector& direction) const {
    constexpr double kFarSigmas = 40;
    constexpr double kMinRelativeSigma = 1e-9;
    const Sloped<N> after = margin(y);
    double sigma = sigma_of(after, from);
    if (after.value > kFarSigmas * sigma) {
      return {0, HUGE_VAL, HUGE_VAL};
    }
    const Sloped<N> before = margin(from.x);
    const double earlier = sigma_of(before, from);  // At the tip of a cone, this isn't a number.
    sigma = (sigma + (std::isnan(earlier) ? sigma : earlier)) / 2 +
            kMinRelativeSigma * std::abs(after.value - before.value);
    return {slope_along(after, from, direction) / sigma, std::fmax(before.value / sigma, 1e-30),
            after.value / sigma};
  }

  /// The same for the wall. `r` is the radius of the point y.
  [[nodiscard]] LOCKSTEP_HD detail::BarrierDistance distance_to_wall(
      const Departure& from, const Sloped<N>& r, const Vector& direction) const {
    constexpr double kFarSigmas = 20;
    const Wall& wall = geometry.wall;
    const double scale = wall.inward / sigma_of(r, from);
    const double distance = (r.value - wall.radius) * scale;
    if (wall.inward == 0 || distance > kFarSigmas) {
      return {0, HUGE_VAL, HUGE_VAL};
    }
    return {slope_along(r, from, direction) * scale,
            std::fmax((distance_from({}, from.x).value - wall.radius) * scale, 1e-30), distance};
  }

  [[nodiscard]] LOCKSTEP_HD Arrival arrive(const detail::StepScheme& scheme, const Departure& from,
                                           const Vector& normals, double exponential) const {
    Vector y = heun(scheme, from, normals);
    if (geometry.wall.inward != 0) {
      const Sloped<N> r = distance_from({}, y);
      if (const auto wall = distance_to_wall(from, r, {}); wall.is_near()) {
        const double push = geometry.wall.inward * sigma_of(r, from) *
                            detail::overshoot(wall.from, wall.mean, exponential);
        each_noise([&](int k) { y[k] = std::fma(push, r.gradient[k], y[k]); });
      }
    }
    const detail::BarrierDistance end = distance_to_end(from, y, {});
    const double hit_probability = end.is_near() ? math::exp(-2 * end.from * end.mean) : 0;
    return {y, end.from, end.mean, end.mean > 0 ? hit_probability : 1};
  }

  /// A state that isn't finite has no distance from the end, and so a crossing time of NaN.
  LOCKSTEP_HD double finish(const random::Stream& stream, const random::Counter& counter,
                            const Arrival& arrival, bool is_absorbed, Vector& x) const {
    x = arrival.x;
    return is_absorbed ? detail::crossing_fraction(stream, counter, arrival.from, arrival.distance)
                       : detail::kSurvives;
  }

  /// The noises across the steered direction are drawn as the model has them. The proposal takes
  /// the step to be linear in the remaining one, and the likelihood ratio makes up for that.
  template <class Batch>
  LOCKSTEP_HD double steered_step(const Batch& batch, const Departure& from, Vector& x,
                                  const random::Counter& counter, Steering& steering,
                                  const StepWords& drawn) const {
    const Sloped<N> before = progress(x);
    const double sigma = sigma_of(before, from);
    const bool has_direction = sigma > 2 * kMinSigma;
    Vector direction{};
    each_noise([&](int k) {
      direction[k] = has_direction ? before.gradient[k] * from.sigma[k] / sigma : double(k == 0);
    });
    Vector normals = further_normals(batch.stream, counter);
    double along = 0;
    each_noise([&](int k) { along = std::fma(direction[k], normals[k], along); });
    each_noise([&](int k) { normals[k] = std::fma(-along, direction[k], normals[k]); });

    const Vector middle = heun(batch.scheme, from, normals);
    const detail::Transition<1> transition{{before.value, progress(middle).value, sigma, 0}};
    detail::SteeredDraw draw(steering.is_steered, drawn.words);
    const detail::StratifiedProposal proposal(
        steering.importance, counter.step, batch.scheme.dt, transition,
        {distance_to_end(from, middle, direction),
         distance_to_wall(from, distance_from({}, middle), direction)},
        draw.offset(), drawn.exponential);
    const double xi = draw.choose(proposal);
    each_noise([&](int k) { normals[k] = std::fma(xi, direction[k], normals[k]); });
    const Arrival arrival = arrive(batch.scheme, from, normals, drawn.exponential);
    // A steered run whose outcome the model doesn't allow gets an infinite ratio, and no weight.
    const bool is_absorbed =
        draw.is_absorbed(proposal, arrival.hit_probability, steering.proposal_ratio);
    return steering.proposal_ratio == HUGE_VAL
               ? 0
               : finish(batch.stream, counter, arrival, is_absorbed, x);
  }
};

}  // namespace lockstep::inflation
