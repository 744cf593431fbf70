/// The built-in models of first passage. Time is the number of e-folds N, and units are reduced
/// Planck units.
#pragma once

#include <numbers>

#include "inflation/models/potential.hpp"
#include "lockstep/inflation/kernels/coefficients.hpp"

namespace lockstep::inflation {

/// The part that these models share: N components, of which the first has the only noise.
template <int N>
struct StartAndBarriers {
  static constexpr int kComponents = N;
  static constexpr int kNoises = 1;

  std::array<double, N> initial;
  Barriers bounds;

  [[nodiscard]] std::array<double, N> start() const { return initial; }
  [[nodiscard]] Barriers barriers() const { return bounds; }
};

/// Drift and diffusion, dx = -v dN + D dW. With v = 0 and a reflecting barrier it is the flat well.
struct DriftDiffusion : StartAndBarriers<1> {
  double velocity;
  double diffusion;

  [[nodiscard]] LOCKSTEP_HD std::array<double, 1> drift(const std::array<double, 1>& /*x*/) const {
    return {-velocity};
  }
  [[nodiscard]] LOCKSTEP_HD std::array<double, 1> noise(const std::array<double, 1>& /*x*/) const {
    return {diffusion};
  }
};

/// The de Sitter noise amplitude H / (2 pi), where H^2 = V / (3 - epsilon).
LOCKSTEP_HD double field_noise(double potential, double epsilon) {
  return std::sqrt(potential / (3 - epsilon)) * (std::numbers::inv_pi / 2);
}

/// Slow roll: dphi = -(V'/V) dN + H / (2 pi) dW.
struct SlowRoll : StartAndBarriers<1> {
  Potential potential;

  [[nodiscard]] LOCKSTEP_HD detail::DriftAndNoise<double, 1> drift_with_noise(
      const std::array<double, 1>& phi) const {
    const auto [v, log_slope] = potential.value_and_log_slope(phi[0]);
    return {{-log_slope}, {field_noise(v, 0)}};
  }
};

/// The field phi and its momentum p = dphi/dN, with epsilon = p^2 / 2:
/// dphi = p dN + H / (2 pi) dW, and dp = -(3 - epsilon) (p + V'/V) dN.
struct UltraSlowRoll : StartAndBarriers<2> {
  Potential potential;

  [[nodiscard]] LOCKSTEP_HD detail::DriftAndNoise<double, 2> drift_with_noise(
      const std::array<double, 2>& x) const {
    const auto [phi, p] = x;
    const auto [v, log_slope] = potential.value_and_log_slope(phi);
    return {{p, (p * p / 2 - 3) * (p + log_slope)}, {field_noise(v, p * p / 2), 0}};
  }
};

}  // namespace lockstep::inflation
