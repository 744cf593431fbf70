/// The backward recursion for the value function's gradient and Hessian, and the line search.
#include "inflation/guiding/saddle_path.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>

namespace lockstep::inflation {
namespace {

using detail::Point;

double inner(const Point& a, const Point& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

Point times(const Matrix& a, const Point& x) {
  Point product{};
  std::ranges::transform(a, product.begin(), [&](const Point& row) { return inner(row, x); });
  return product;
}

Matrix transposed(const Matrix& a) {
  Matrix flipped{};
  for (int i = 0; i < kMaxComponents; ++i) {
    for (int j = 0; j < kMaxComponents; ++j) {
      flipped[i][j] = a[j][i];
    }
  }
  return flipped;
}

/// Returns sum + a b, for matrices that are zero beyond n rows and columns.
Matrix plus_product(Matrix sum, const Matrix& a, const Matrix& b, int n) {
  for (int i = 0; i < n; ++i) {
    for (int k = 0; k < n; ++k) {
      for (int j = 0; j < n; ++j) {
        sum[i][j] += a[i][k] * b[k][j];
      }
    }
  }
  return sum;
}

/// Returns the upper triangular F for which F F' is the inverse of a + shift, or nothing unless
/// that matrix is positive definite. F is the transposed inverse of its Cholesky factor.
std::optional<Matrix> inverse_factor(const Matrix& a, double shift, int n) {
  Matrix lower{};
  Matrix inverse{};
  for (int i = 0; i < n; ++i) {
    for (int j = 0; j < i; ++j) {
      lower[i][j] = (a[i][j] - inner(lower[i], lower[j])) / lower[j][j];
    }
    const double pivot = a[i][i] + shift - inner(lower[i], lower[i]);
    if (pivot <= 0 || !std::isfinite(pivot)) {
      return std::nullopt;
    }
    lower[i][i] = std::sqrt(pivot);
    for (int j = 0; j <= i; ++j) {
      double sum = i == j ? 1 : 0;
      for (int k = j; k < i; ++k) {
        sum -= lower[i][k] * inverse[k][j];
      }
      inverse[i][j] = sum / lower[i][i];
    }
  }
  return transposed(inverse);
}

}  // namespace

/// The derivatives of a step at a state, with its noise held fixed. The Hamiltonian is the step's
/// log-weight, plus the costate times the step's change of the state.
struct SaddleSearch::Expansion {
  Point sigmas;
  Matrix jacobian;      ///< The derivatives of the step's end by its start.
  Matrix sigma_slopes;  ///< The derivatives of the sigmas.
  Point gradient;       ///< The Hamiltonian's gradient.
  Matrix hessian;
};

struct SaddleSearch::Sweep {
  std::vector<Feedback> feedback;
  double expected_gain = 0;
  bool is_concave = true;
};

detail::Coefficients SaddleSearch::per_step(const Point& x) const {
  detail::Coefficients at = process_->coefficients(x);
  for (int c = 0; c < process_->components; ++c) {
    at.drift[c] *= dt_;
    at.noise[c] *= c < process_->noises ? std::sqrt(dt_) : 0;
  }
  at.rate = dt_ * std::min(at.rate, max_rate_);
  return at;
}

NoisyPath SaddleSearch::follow(int steps, const Control& control) const {
  NoisyPath path{.states = {process_->start}};
  for (int step = 0; step < steps; ++step) {
    const Point from = path.states.back();
    const detail::Coefficients at = per_step(from);
    Point x = from;
    std::ranges::transform(x, at.drift, x.begin(), std::plus());
    const Point noise = control(step, from, x, at.noise);
    for (int k = 0; k < process_->noises; ++k) {
      x[k] += at.noise[k] * noise[k];
    }
    path.action += at.rate - inner(noise, noise) / 2;
    path.states.push_back(x);
    path.noises.push_back(noise);
  }
  if (!std::isfinite(path.action + inner(path.states.back(), path.states.back()))) {
    path.action = -HUGE_VAL;
  }
  return path;
}

/// The derivatives are central differences, over a tenth of a step's sigma where rounding allows.
SaddleSearch::Expansion SaddleSearch::expand(const Point& x, const Point& noise,
                                             const Point& costate) const {
  const int n = process_->components;
  const auto hamiltonian = [&](const detail::Coefficients& at) {
    double sum = at.rate;
    for (int c = 0; c < n; ++c) {
      sum += costate[c] * (at.drift[c] + at.noise[c] * noise[c]);
    }
    return sum;
  };
  const detail::Coefficients centre = per_step(x);
  const double level = hamiltonian(centre);
  Expansion found{.sigmas = centre.noise};
  Point widths{};
  const auto moved = [&](int c, int other, double sign) {
    Point y = x;
    y[c] += sign * widths[c];
    y[other] += other == c ? 0 : sign * widths[other];
    return per_step(y);
  };
  for (int c = 0; c < n; ++c) {
    widths[c] = std::max(std::sqrt(inner(centre.noise, centre.noise)) / 10, 1e-6 * std::abs(x[c]));
    const detail::Coefficients above = moved(c, c, 1);
    const detail::Coefficients below = moved(c, c, -1);
    for (int row = 0; row < n; ++row) {
      found.sigma_slopes[row][c] = (above.noise[row] - below.noise[row]) / (2 * widths[c]);
      found.jacobian[row][c] = (row == c ? 1 : 0) + noise[row] * found.sigma_slopes[row][c] +
                               (above.drift[row] - below.drift[row]) / (2 * widths[c]);
    }
    found.gradient[c] = (hamiltonian(above) - hamiltonian(below)) / (2 * widths[c]);
    const auto curvature = [&](int i) { return found.hessian[i][i] * widths[i] * widths[i]; };
    found.hessian[c][c] =
        (hamiltonian(above) + hamiltonian(below) - 2 * level) / (widths[c] * widths[c]);
    for (int other = 0; other < c; ++other) {
      const double diagonal =
          hamiltonian(moved(c, other, 1)) + hamiltonian(moved(c, other, -1)) - 2 * level;
      found.hessian[c][other] = found.hessian[other][c] =
          (diagonal - curvature(c) - curvature(other)) / (2 * widths[c] * widths[other]);
    }
  }
  return found;
}

SaddleSearch::Sweep SaddleSearch::sweep_backward(const NoisyPath& path) const {
  constexpr double kMaxShift = 1e30;
  const int n = process_->components;
  const int noises = process_->noises;
  Sweep sweep{std::vector<Feedback>(path.noises.size())};
  Point costate{};     // The value function's gradient after the step.
  Matrix curvature{};  // Its Hessian.
  for (std::size_t step = path.noises.size(); step-- > 0;) {
    const Expansion at = expand(path.states[step], path.noises[step], costate);
    const Matrix carried = plus_product({}, curvature, at.jacobian, n);
    Point force{};       // The action's derivatives by the noise.
    Matrix mixed{};      // Those by the noise and the state.
    Matrix precision{};  // The negative second derivatives by the noise.
    for (int k = 0; k < noises; ++k) {
      force[k] = at.sigmas[k] * costate[k] - path.noises[step][k];
      for (int c = 0; c < n; ++c) {
        mixed[k][c] = costate[k] * at.sigma_slopes[k][c] + at.sigmas[k] * carried[k][c];
        precision[k][c] = (k == c ? 1 : 0) - at.sigmas[k] * curvature[k][c] * at.sigmas[c];
      }
    }
    std::optional<Matrix> factor = inverse_factor(precision, 0, noises);
    for (double shift = 1; !factor && shift < kMaxShift; shift *= 4) {
      sweep.is_concave = false;
      factor = inverse_factor(precision, shift - 1, noises)
                   ? inverse_factor(precision, 2 * shift, noises)
                   : std::nullopt;
    }
    Feedback& feedback = sweep.feedback[step];
    feedback.factor = factor.value_or(Matrix{});
    const Matrix covariance = plus_product({}, feedback.factor, transposed(feedback.factor), n);
    feedback.shift = times(covariance, force);
    feedback.gain = plus_product({}, covariance, mixed, n);
    for (int k = 0; k < noises; ++k) {
      feedback.log_determinant += std::log(feedback.factor[k][k]);
    }
    sweep.expected_gain += inner(force, feedback.shift) / 2;

    const Point pull = times(transposed(mixed), feedback.shift);
    for (int c = 0; c < n; ++c) {
      costate[c] += at.gradient[c] + pull[c];
    }
    curvature = plus_product(plus_product(at.hessian, transposed(at.jacobian), carried, n),
                             transposed(mixed), feedback.gain, n);
  }
  return sweep;
}

Saddle SaddleSearch::climb(NoisyPath path) const {
  constexpr int kMaxIterations = 60;
  constexpr double kMinFraction = 1e-4;
  // A path that is this far below the maximum costs 2% of the effective samples.
  constexpr double kCloseEnough = 0.01;
  const auto steps = static_cast<int>(path.noises.size());
  for (int iteration = 0; iteration < kMaxIterations && std::isfinite(path.action); ++iteration) {
    Sweep sweep = sweep_backward(path);
    if (sweep.expected_gain < kCloseEnough) {
      return {std::move(path), std::move(sweep.feedback), sweep.is_concave};
    }
    NoisyPath trial{.action = -HUGE_VAL};
    for (double fraction = 1; !(trial.action > path.action) && fraction > kMinFraction;
         fraction /= 2) {
      trial = follow(steps, [&](int step, Point x, const Point& /*mean*/, const Point& /*sigmas*/) {
        const Feedback& feedback = sweep.feedback[step];
        std::ranges::transform(x, path.states[step], x.begin(), std::minus());
        Point noise = times(feedback.gain, x);
        for (int k = 0; k < process_->noises; ++k) {
          noise[k] += path.noises[step][k] + fraction * feedback.shift[k];
        }
        return noise;
      });
    }
    if (!(trial.action > path.action)) {
      break;
    }
    path = std::move(trial);
  }
  return {std::move(path)};
}

}  // namespace lockstep::inflation
