/// Quartic eternal inflation (Gratton and Turok, hep-th/0503063), the model of `inflation run`.
#pragma once

#include <numbers>

#include "lockstep/exec/math.hpp"
#include "lockstep/inflation/model.hpp"

namespace lockstep::inflation {

/// The rescaled Hubble radius follows dr = r dt + a dW, and the e-folds grow at the rate p / r.
struct Quartic {
  static constexpr int kComponents = 1;
  static constexpr int kNoises = 1;

  double a;
  double p;
  double r0;
  double r_min;

  /// The model for the quartic coupling `lambda`.
  static Quartic with(double lambda, double r0, double r_min) {
    using std::numbers::pi;
    return {math::pow(8 * lambda / (3 * pi * pi), 1.0 / 6), pi / math::cbrt(8 * pi * lambda / 3),
            r0, r_min};
  }

  /// The value of r at which the Hubble radius is one Planck length.
  static double planck_radius(double lambda) {
    return math::pow(8 * std::numbers::pi, 2.0 / 3) * math::pow(lambda / 3, 1.0 / 6);
  }

  [[nodiscard]] std::array<double, 1> start() const { return {r0}; }
  [[nodiscard]] Barriers barriers() const { return {.lower = absorbing(r_min)}; }

  template <class T>
  [[nodiscard]] LOCKSTEP_HD std::array<T, 1> drift(const std::array<T, 1>& r) const {
    return r;
  }
  template <class T>
  [[nodiscard]] LOCKSTEP_HD std::array<T, 1> noise(const std::array<T, 1>& /*r*/) const {
    return {a};
  }
  template <class T>
  [[nodiscard]] LOCKSTEP_HD T log_weight_rate(const std::array<T, 1>& r) const {
    return 3 * p / r[0];
  }
};

}  // namespace lockstep::inflation
