/// A serial Euler loop, a transfer operator, closed forms and a Fokker-Planck solver.
#include "inflation/reference.hpp"

#include <algorithm>
#include <numbers>

#include "lockstep/random/stream.hpp"
#include "support/catch.hpp"

namespace lockstep::test::langevin {
namespace {

using std::numbers::pi;

/// The normal number of a history's step and noise, as docs/guide/inflation.md defines it.
double normal(const random::Stream& stream, std::uint64_t history, int step, int noise) {
  const std::uint64_t words =
      stream.bits({history / 4, std::uint64_t(step), std::uint16_t(noise)})[history % 4 / 2];
  const double radius = std::sqrt(-2 * std::log((std::uint32_t(words) + 0.5) / 0x1p32));
  const double angle = pi * (std::int32_t(words >> 32) + 0.5) / 0x1p31;
  return radius * (history % 2 == 0 ? std::cos(angle) : std::sin(angle));
}

/// The weights add up to 1, and `unbias` is Bessel's correction.
MeanAndVariance moments_of(const Vector& values, const Vector& weights, double unbias) {
  MeanAndVariance pair{};
  for (std::size_t i = 0; i < values.size(); ++i) {
    pair.mean += weights[i] * (values[i] - values[0]);
  }
  pair.mean += values[0];
  for (std::size_t i = 0; i < values.size(); ++i) {
    pair.variance += unbias * weights[i] * (values[i] - pair.mean) * (values[i] - pair.mean);
  }
  return pair;
}

double log_sum(const Vector& logs) {
  const double top = std::ranges::max(logs);
  double sum = 0;
  for (const double value : logs) {
    sum += value > top - 40 ? std::exp(value - top) : 0;
  }
  return top + std::log(sum);
}

Vector normalized_weights(Vector logs) {
  const double total = log_sum(logs);
  for (double& value : logs) {
    value = std::exp(value - total);
  }
  return logs;
}

double simpson(const std::function<double(double)>& f, double from, double to, int pairs) {
  const double h = (to - from) / (2 * pairs);
  double sum = f(from) - f(to);
  for (int i = 0; i < pairs; ++i) {
    sum += 4 * f(from + (2 * i + 1) * h) + 2 * f(from + (2 * i + 2) * h);
  }
  return sum * h / 3;
}

}  // namespace

Chain quartic(double lambda, double r0, double r_min) {
  const double a = std::pow(8 * lambda / (3 * pi * pi), 1.0 / 6);
  return {{r0},
          1,
          [](const Vector& r) { return r; },
          [a](const Vector&) { return Vector{a}; },
          [a](const Vector& r) { return 3 / (a * a * r[0]); },
          r_min};
}

Averages simulate(const Chain& chain, int steps, std::uint64_t key, std::uint64_t first,
                  std::uint64_t count) {
  const random::Stream stream(key, "inflation.plain");
  std::vector<Vector> columns(chain.start.size() + 1);
  Vector logs;
  for (std::uint64_t history = first; history < first + count; ++history) {
    Vector x = chain.start;
    double log_weight = 0;
    bool is_alive = true;
    for (int step = 0; step < steps; ++step) {
      log_weight += is_alive ? chain.dt * chain.rate(x) : 0;
      const Vector drift = chain.drift(x);
      const Vector noise = chain.noise(x);
      for (int c = 0; c < std::ssize(x); ++c) {
        x[c] += chain.dt * drift[c];
        x[c] += c < chain.noises ? std::sqrt(chain.dt) * noise[c] * normal(stream, history, step, c)
                                 : 0;
      }
      x[0] = std::min(x[0], 2 * chain.reflector - x[0]);
      is_alive = is_alive && x[0] >= chain.absorber;
    }
    x.push_back(log_weight / 3);
    for (std::size_t c = 0; c < x.size(); ++c) {
      columns[c].push_back(x[c]);
    }
    logs.push_back(is_alive ? log_weight : -HUGE_VAL);
  }
  const auto n = static_cast<double>(count);
  const Vector weights = normalized_weights(logs);
  double squares = 0;
  for (const double weight : weights) {
    squares += weight * weight;
  }
  Averages averages{.log_volume = log_sum(logs) - std::log(n),
                    .effective_samples = 1 / squares,
                    .survival = 1 - static_cast<double>(std::ranges::count(logs, -HUGE_VAL)) / n};
  for (const Vector& column : columns) {
    averages.plain.push_back(moments_of(column, Vector(count, 1 / n), n / (n - 1)));
    averages.weighted.push_back(moments_of(column, weights, 1 / (1 - squares)));
  }
  return averages;
}

Transfer::Transfer(const Chain& chain, double top, double spacing, double reach)
    : chain_(chain),
      spacing_(spacing),
      reach_(reach),
      size_(static_cast<std::size_t>((top - chain.absorber) / spacing)) {}

double Transfer::at(std::size_t i) const {
  return chain_.absorber + (static_cast<double>(i) + 0.5) * spacing_;
}

double Transfer::log_kernel(double from, double to) const {
  const double sigma = std::sqrt(chain_.dt) * chain_.noise({from})[0];
  const double z = (to - from - chain_.dt * chain_.drift({from})[0]) / sigma;
  return chain_.dt * chain_.rate({from}) - z * z / 2 - std::log(sigma * std::sqrt(2 * pi));
}

Vector Transfer::step(const Vector& values, bool is_forward) const {
  std::vector<Vector> terms(size_, Vector{-1e300});
  for (std::size_t i = 0; i < size_; ++i) {
    const double mean = at(i) + chain_.dt * chain_.drift({at(i)})[0];
    const double sigma = std::sqrt(chain_.dt) * chain_.noise({at(i)})[0];
    const double peak = log_kernel(at(i), mean) + std::log(spacing_);
    auto j =
        static_cast<std::size_t>(std::max(0.0, mean - reach_ * sigma - chain_.absorber) / spacing_);
    for (; j < size_ && at(j) < mean + reach_ * sigma; ++j) {
      const double z = (at(j) - mean) / sigma;
      terms[is_forward ? j : i].push_back(values[is_forward ? i : j] + peak - z * z / 2);
    }
  }
  Vector next(size_);
  std::ranges::transform(terms, next.begin(), log_sum);
  return next;
}

Vector Transfer::forward(int steps) const {
  Vector values(size_);
  for (std::size_t i = 0; i < size_; ++i) {
    values[i] = log_kernel(chain_.start[0], at(i));
  }
  for (int n = 1; n < steps; ++n) {
    values = step(values, true);
  }
  return values;
}

Vector Transfer::backward(int steps, double end) const {
  Vector values(size_);
  for (std::size_t i = 0; i < size_; ++i) {
    values[i] = log_kernel(at(i), end);
  }
  for (int n = 1; n < steps; ++n) {
    values = step(values, false);
  }
  return values;
}

double Transfer::log_total(const Vector& log_density) const {
  return log_sum(log_density) + std::log(spacing_);
}

MeanAndVariance Transfer::moments(const Vector& log_density) const {
  Vector positions(size_);
  for (std::size_t i = 0; i < size_; ++i) {
    positions[i] = at(i);
  }
  return moments_of(positions, normalized_weights(log_density), 1);
}

double inverse_gaussian(double x0, double velocity, double diffusion, double from, double to) {
  const auto density = [&](double n) {
    const double z = (x0 - velocity * n) / diffusion;
    return n <= 0 ? 0 : x0 / diffusion / std::sqrt(2 * pi * n * n * n) * std::exp(-z * z / (2 * n));
  };
  return simpson(density, from, to, 1000);
}

double flat_well(double x0, double mu, double from, double to) {
  const auto survival = [&](double n) {
    double sum = 0;
    for (int mode = 0; mode < 2000; ++mode) {
      const double k = (mode + 0.5) * pi;
      sum += 2 / k * std::sin(k * x0) * std::exp(-k * k * n / (mu * mu));
    }
    return n == 0 ? 1 : sum;
  };
  return survival(from) - survival(to);
}

double slow_roll_mean(const std::function<double(double)>& potential, double phi0, double phi_end,
                      double phi_uv) {
  const auto inverse_v = [&](double phi) { return 24 * pi * pi / potential(phi); };
  const auto inner = [&](double x) {
    const auto integrand = [&](double y) {
      return std::exp(inverse_v(y) - inverse_v(x)) * inverse_v(y);
    };
    // The integrand may fall off within a sliver next to x, so the panels grow from there.
    double sum = 0;
    for (int panel = 0; panel < 40; ++panel) {
      const double length = std::ldexp(phi_uv - x, -panel);
      sum += simpson(integrand, x + length / 2, x + length, 40);
    }
    return sum;
  };
  return simpson(inner, phi_end, phi0, 100);
}

Vector driven_well(const std::function<double(double)>& drift, double noise, const Vector& edges) {
  constexpr int kCells = 200;
  constexpr int kSteps = 400;
  const double d = noise * noise / 2 * kCells * kCells;
  Vector mass(kCells);
  mass.back() = 1;
  // Half an implicit step solves for the midpoint. The first steps are left at that, which damps
  // the spike's ringing.
  int taken = 0;
  const auto advance = [&](double time, double h) {
    const double v = drift(time + h / 2) * kCells / 2;
    const double theta = ++taken <= 4 ? h : h / 2;
    Vector own(kCells, 1 + 2 * theta * d);
    own[0] = 1 + theta * (3 * d + v);
    own.back() = 1 + theta * (d - v);
    Vector middle = mass;
    for (int i = 1; i < kCells; ++i) {
      const double factor = theta * (d + v) / own[i - 1];
      own[i] -= factor * theta * (d - v);
      middle[i] += factor * middle[i - 1];
    }
    for (int i = kCells - 1; i >= 0; --i) {
      middle[i] = (middle[i] + (i + 1 < kCells ? theta * (d - v) * middle[i + 1] : 0)) / own[i];
      mass[i] += (middle[i] - mass[i]) * h / theta;
    }
    return h * 2 * d * middle[0];
  };
  Vector probabilities;
  double from = 0;
  for (const double to : edges) {
    double probability = 0;
    for (int step = 0; step < kSteps && to > from; ++step) {
      probability += advance(from + (to - from) * step / kSteps, (to - from) / kSteps);
    }
    probabilities.push_back(probability);
    from = to;
  }
  return {probabilities.begin() + 1, probabilities.end()};
}

}  // namespace lockstep::test::langevin

namespace lockstep::test {

void check_within_errors(double found, double error, double expected, double reference_error) {
  CAPTURE(error);
  CHECK(std::isfinite(error));
  check_near(found, expected, 4 * error + reference_error);
}

void check_bins(const inflation::PassageResult& result,
                const std::function<double(double, double)>& exact) {
  double squares = 0;
  for (std::size_t bin = 0; bin < result.density.size(); ++bin) {
    CAPTURE(bin, result.efolds[bin]);
    const double expected = exact(result.edges[bin], result.edges[bin + 1]) /
                            (result.edges[bin + 1] - result.edges[bin]);
    CHECK(result.reliable[bin]);
    check_within_errors(result.density[bin], result.density_error[bin], expected);
    squares += std::pow((result.density[bin] - expected) / result.density_error[bin], 2);
  }
  // The errors are no larger than they should be either.
  const auto bins = static_cast<double>(result.density.size());
  check_near(std::cbrt(squares / bins), 1, 4.5 * std::sqrt(2 / (9 * bins)));
}

}  // namespace lockstep::test
