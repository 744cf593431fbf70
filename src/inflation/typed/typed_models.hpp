/// The models that evaluate typed formulas. On the CPU, their `Formulas` run tapes. For the GPU,
/// the tapes are written out as source code, which NVRTC compiles together with this header.
///
/// `Formulas::coefficients(x, y)` writes the drifts, then the noises, and then the weight's rate.
/// `Formulas::margins(x, y)` writes the margins to the end of inflation and to the cut-off.
#pragma once

#include "lockstep/expression/operations.hpp"
#include "lockstep/expression/stored_table.hpp"
#include "lockstep/inflation/kernels/coefficients.hpp"
#include "lockstep/inflation/kernels/deviation.hpp"

namespace lockstep::inflation {

/// A function's change from the reference path, as a difference in double precision.
template <class Real>
LOCKSTEP_HD detail::Deviation<Real> deviation_between(double base, double value) {
  return {static_cast<Real>(base), static_cast<Real>(value - base)};
}

template <class Real>
LOCKSTEP_HD double wide_value(detail::Deviation<Real> a) {
  return static_cast<double>(a.base) + static_cast<double>(a.delta);
}

/// Applies any operation of the expression language to deviations.
template <class Real>
LOCKSTEP_HD detail::Deviation<Real> apply(expression::Operation operation,
                                          detail::Deviation<Real> a, detail::Deviation<Real> b,
                                          detail::Deviation<Real> c) {
  using expression::Operation;
  // clang-format off
  switch (operation) {
    case Operation::add: return a + b;
    case Operation::subtract: return a - b;
    case Operation::multiply: return a * b;
    case Operation::divide: return a / b;
    case Operation::negate: return -a;
    case Operation::sqrt: return sqrt(a);
    case Operation::exp: return exp(a);
    case Operation::log: return log(a);
    case Operation::sin: return sin(a);
    case Operation::cos: return cos(a);
    case Operation::tanh: return tanh(a);
    default: break;
  }
  // clang-format on
  return deviation_between<Real>(
      expression::apply(operation, a.base, b.base, c.base),
      expression::apply(operation, wide_value(a), wide_value(b), wide_value(c)));
}

/// The functions that a tape's source code calls.
template <int kOperation, class T>
LOCKSTEP_HD T operate(T a, T b, T c) {
  return apply(static_cast<expression::Operation>(kOperation), a, b, c);
}

template <class T>
LOCKSTEP_HD T raise(T a, double exponent) {
  using math::pow;
  return pow(a, exponent);
}

LOCKSTEP_HD double spline(const double* table, int order, double x) {
  return expression::interpolate(table, order, x);
}

template <class Real>
LOCKSTEP_HD detail::Deviation<Real> spline(const double* table, int order,
                                           detail::Deviation<Real> x) {
  return deviation_between<Real>(spline(table, order, x.base), spline(table, order, wide_value(x)));
}

/// A passage of N components, of which the first has the only noise and the barriers.
template <class Formulas, int N>
struct BarrierModel {
  static constexpr int kComponents = N;
  static constexpr int kNoises = 1;

  Formulas formulas;
  std::array<double, N> initial;
  Barriers bounds;

  [[nodiscard]] std::array<double, N> start() const { return initial; }
  [[nodiscard]] Barriers barriers() const { return bounds; }

  [[nodiscard]] LOCKSTEP_HD detail::DriftAndNoise<double, N> drift_with_noise(
      const std::array<double, N>& x) const {
    std::array<double, N + 1> results;  // NOLINT(*-member-init): the formulas set them.
    formulas.coefficients(x.data(), results.data());
    detail::DriftAndNoise<double, N> at{{}, {results[N]}};
    LOCKSTEP_UNROLL
    for (int c = 0; c < N; ++c) {
      at.drift[c] = results[c];
    }
    return at;
  }
};

/// Weighted histories of N components, of which the first `kNoiseCount` have a noise. A single
/// component has barriers, and several are absorbed on surfaces.
template <class Formulas, int N, int kNoiseCount>
struct HistoryModel {
  static constexpr int kComponents = N;
  static constexpr int kNoises = kNoiseCount;
  static constexpr bool kHasMargins = N > 1;

  Formulas formulas;

  template <class T>
  [[nodiscard]] LOCKSTEP_HD detail::WeightedCoefficients<T, N> coefficients_and_rate(
      const std::array<T, std::size_t{N}>& x) const {
    std::array<T, 2 * N + 1> results;
    formulas.coefficients(x.data(), results.data());
    detail::WeightedCoefficients<T, N> at{{}, {}, results[2 * N]};
    LOCKSTEP_UNROLL
    for (int c = 0; c < N; ++c) {
      at.drift[c] = results[c];
      at.noise[c] = results[N + c];
    }
    return at;
  }

  template <class T>
  [[nodiscard]] LOCKSTEP_HD std::array<T, 2> margins(const std::array<T, std::size_t{N}>& x) const {
    std::array<T, 2> results;
    formulas.margins(x.data(), results.data());
    return results;
  }
};

}  // namespace lockstep::inflation
