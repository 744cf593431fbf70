/// Evaluates all of a model's coefficients at a state. A model whose coefficients share costly
/// terms computes them together, in a member `drift_with_noise` or `coefficients_and_rate`.
#pragma once

#include "lockstep/inflation/model.hpp"

namespace lockstep::inflation::detail {

template <class T, int N>
struct DriftAndNoise {
  std::array<T, N> drift;
  std::array<T, N> noise;
};

template <class T, int N>
struct WeightedCoefficients {
  std::array<T, N> drift;
  std::array<T, N> noise;
  T rate;  ///< The growth rate of the log-weight.
};

template <class M>
LOCKSTEP_HD DriftAndNoise<double, M::kComponents> drift_and_noise(const M& model,
                                                                  const State<M>& x) {
  if constexpr (requires { model.drift_with_noise(x); }) {
    return model.drift_with_noise(x);
  } else {
    return {model.drift(x), model.noise(x)};
  }
}

template <class M, class T>
LOCKSTEP_HD WeightedCoefficients<T, M::kComponents> weighted_coefficients(const M& model,
                                                                          const State<M, T>& x) {
  if constexpr (requires { model.coefficients_and_rate(x); }) {
    return model.coefficients_and_rate(x);
  } else {
    return {model.drift(x), model.noise(x), model.log_weight_rate(x)};
  }
}

}  // namespace lockstep::inflation::detail
