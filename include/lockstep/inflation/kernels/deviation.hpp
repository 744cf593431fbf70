/// Arithmetic on deviations from a reference value.
///
/// Each operation gives f(base + delta) - f(base) without subtracting two near-equal numbers, so a
/// small deviation keeps its relative precision. The bases are the same for all histories.
#pragma once

#include "lockstep/exec/math.hpp"

namespace lockstep::inflation::detail {

template <class Real>
struct Deviation {
  Real base = 0;
  Real delta = 0;

  Deviation() = default;
  LOCKSTEP_HD Deviation(Real reference, Real deviation) : base(reference), delta(deviation) {}
  // NOLINTNEXTLINE(google-explicit-constructor): a formula mixes constants with its variables.
  LOCKSTEP_HD Deviation(double constant) : base(static_cast<Real>(constant)) {}

  [[nodiscard]] LOCKSTEP_HD Real value() const { return base + delta; }

  friend LOCKSTEP_HD Deviation operator-(Deviation a) { return {-a.base, -a.delta}; }
  friend LOCKSTEP_HD Deviation operator+(Deviation a, Deviation b) {
    return {a.base + b.base, a.delta + b.delta};
  }
  friend LOCKSTEP_HD Deviation operator-(Deviation a, Deviation b) { return a + -b; }

  friend LOCKSTEP_HD Deviation operator*(Deviation a, Deviation b) {
    return {a.base * b.base, std::fma(a.delta, b.value(), a.base * b.delta)};
  }
  friend LOCKSTEP_HD Deviation operator*(double a, Deviation b) {
    return {static_cast<Real>(a) * b.base, static_cast<Real>(a) * b.delta};
  }
  friend LOCKSTEP_HD Deviation operator*(Deviation a, double b) { return b * a; }

  friend LOCKSTEP_HD Deviation operator/(Deviation a, Deviation b) {
    const Real ratio = a.base * math::fast::reciprocal(b.base);
    return {ratio, std::fma(-ratio, b.delta, a.delta) * math::fast::reciprocal(b.value())};
  }
  friend LOCKSTEP_HD Deviation operator/(double a, Deviation b) {
    const Real ratio = static_cast<Real>(a) * math::fast::reciprocal(b.base);
    return {ratio, -ratio * b.delta * math::fast::reciprocal(b.value())};
  }
  friend LOCKSTEP_HD Deviation operator/(Deviation a, double b) { return 1 / b * a; }

  LOCKSTEP_HD Deviation& operator+=(Deviation b) { return *this = *this + b; }
  LOCKSTEP_HD Deviation& operator-=(Deviation b) { return *this = *this - b; }
  LOCKSTEP_HD Deviation& operator*=(Deviation b) { return *this = *this * b; }
  LOCKSTEP_HD Deviation& operator/=(Deviation b) { return *this = *this / b; }

  friend LOCKSTEP_HD Deviation sqrt(Deviation a) {
    const Real root = std::sqrt(a.base);
    return {root, a.delta == 0 ? 0 : a.delta / (root + std::sqrt(a.value()))};
  }
  friend LOCKSTEP_HD Deviation exp(Deviation a) {
    const Real power = std::exp(a.base);
    return {power, power * std::expm1(a.delta)};
  }
  friend LOCKSTEP_HD Deviation log(Deviation a) {
    return {std::log(a.base), std::log1p(a.delta / a.base)};
  }
  friend LOCKSTEP_HD Deviation pow(Deviation a, double exponent) {
    const auto p = static_cast<Real>(exponent);
    const Real power = std::pow(a.base, p);
    const bool is_small = 2 * std::abs(a.delta) < std::abs(a.base);
    return {power, is_small ? power * std::expm1(p * std::log1p(a.delta / a.base))
                            : std::pow(a.value(), p) - power};
  }
  friend LOCKSTEP_HD Deviation sin(Deviation a) {
    return {std::sin(a.base), 2 * std::cos(a.base + a.delta / 2) * std::sin(a.delta / 2)};
  }
  friend LOCKSTEP_HD Deviation cos(Deviation a) {
    return {std::cos(a.base), -2 * std::sin(a.base + a.delta / 2) * std::sin(a.delta / 2)};
  }
  friend LOCKSTEP_HD Deviation tanh(Deviation a) {
    const Real usual = std::tanh(a.base);
    return {usual, std::abs(a.delta) < 1
                       ? std::sinh(a.delta) / (std::cosh(a.base) * std::cosh(a.value()))
                       : std::tanh(a.value()) - usual};
  }
};

}  // namespace lockstep::inflation::detail
