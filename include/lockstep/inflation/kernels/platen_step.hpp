/// One step of a stochastic differential equation by Platen's scheme.
#pragma once

#include "lockstep/inflation/kernels/coefficients.hpp"

namespace lockstep::inflation::detail {

/// The step of the first component. With a standard normal xi, it goes from `from` to mean + sigma
/// (xi + skew (xi^2 - 1)).
struct Increment {
  double from;
  double mean;
  double sigma;
  double skew;
};

/// The distribution of the state after a step. Each component but the first goes to mean + coupling
/// xi + own_sigma xi', where xi is the first component's normal number and xi' is an independent
/// one.
template <int N>
struct Transition {
  Increment increment;
  std::array<double, N> mean;
  std::array<double, N> coupling;
  std::array<double, N> own_sigma;
};

/// The barriers and the time step, which all runs of a first passage share.
struct StepScheme {
  Barriers barriers;
  double dt;
  double sqrt_dt;
};

/// Moves a value of the first component that lies past a barrier back onto that barrier.
LOCKSTEP_HD double clamp_to_barriers(const Barriers& barriers, double x) {
  x = barriers.lower.kind != Barrier::Kind::none && x < barriers.lower.at ? barriers.lower.at : x;
  return barriers.upper.kind != Barrier::Kind::none && x > barriers.upper.at ? barriers.upper.at
                                                                             : x;
}

/// Platen's derivative-free scheme, whose two supporting points serve for the drift as well as the
/// noise. It is of weak order two for a single noise. The model is never evaluated past a barrier.
template <int N, class M>
LOCKSTEP_HD Transition<N> platen_transition(const M& model, const StepScheme& scheme,
                                            const State<M>& x) {
  constexpr double kMinSigma = 1e-150;
  const auto [drift, noise] = drift_and_noise(model, x);
  State<M> above;
  LOCKSTEP_UNROLL
  for (int c = 0; c < M::kComponents; ++c) {
    above[c] = std::fma(scheme.dt, drift[c], x[c]);
  }
  State<M> below = above;
  above[0] =
      clamp_to_barriers(scheme.barriers, std::fma(scheme.sqrt_dt, std::abs(noise[0]), above[0]));
  below[0] =
      clamp_to_barriers(scheme.barriers, std::fma(-scheme.sqrt_dt, std::abs(noise[0]), below[0]));
  const auto [drift_above, noise_above] = drift_and_noise(model, above);
  const auto [drift_below, noise_below] = drift_and_noise(model, below);

  Transition<N> transition{};
  LOCKSTEP_UNROLL
  for (int c = 0; c < M::kComponents; ++c) {
    transition.mean[c] =
        std::fma(scheme.dt / 4, 2 * drift[c] + drift_above[c] + drift_below[c], x[c]);
    transition.coupling[c] = scheme.dt / 4 * (drift_above[c] - drift_below[c]);
    if (c < M::kNoises) {
      transition.own_sigma[c] =
          scheme.sqrt_dt / 4 * std::abs(2 * noise[c] + noise_above[c] + noise_below[c]);
    }
  }
  const double sigma = std::abs(transition.own_sigma[0] + transition.coupling[0]) + kMinSigma;
  const double milstein_term =
      scheme.sqrt_dt / 4 * (std::abs(noise_above[0]) - std::abs(noise_below[0]));
  transition.increment = {x[0], transition.mean[0], sigma, milstein_term / sigma};
  return transition;
}

}  // namespace lockstep::inflation::detail
