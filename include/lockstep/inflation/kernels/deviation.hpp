/// Arithmetic on deviations from a reference value.
///
/// Each operation computes f(base + delta) - f(base) without subtracting two nearly equal numbers,
/// so a small deviation keeps its relative precision. All histories of an ensemble have the same
/// bases.
#pragma once

#include "lockstep/exec/math.hpp"

namespace lockstep::inflation::detail {

/// The number base + delta. A model's formulas are evaluated on this type in an ensemble.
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
    const Real root = math::fast::sqrt(a.base);
    const Real change = a.delta * math::fast::reciprocal(root + math::fast::sqrt(a.value()));
    return {root, a.delta == 0 ? 0 : change};
  }
  friend LOCKSTEP_HD Deviation exp(Deviation a) {
    const Real power = math::exp(a.base);
    return {power, power * math::expm1(a.delta)};
  }
  friend LOCKSTEP_HD Deviation log(Deviation a) {
    return {math::log(a.base), math::log1p(a.delta / a.base)};
  }
  friend LOCKSTEP_HD Deviation pow(Deviation a, double exponent) {
    const auto p = static_cast<Real>(exponent);
    const Real power = math::pow(a.base, p);
    const bool is_small = 2 * std::abs(a.delta) < std::abs(a.base);
    return {power, is_small ? power * math::expm1(p * math::log1p(a.delta / a.base))
                            : math::pow(a.value(), p) - power};
  }
  friend LOCKSTEP_HD Deviation sin(Deviation a) {
    return {math::sin(a.base), 2 * math::cos(a.base + a.delta / 2) * math::sin(a.delta / 2)};
  }
  friend LOCKSTEP_HD Deviation cos(Deviation a) {
    return {math::cos(a.base), -2 * math::sin(a.base + a.delta / 2) * math::sin(a.delta / 2)};
  }
  friend LOCKSTEP_HD Deviation tanh(Deviation a) {
    const Real at_base = math::tanh(a.base);
    return {at_base, std::abs(a.delta) < 1
                         ? math::sinh(a.delta) / (math::cosh(a.base) * math::cosh(a.value()))
                         : math::tanh(a.value()) - at_base};
  }
};

}  // namespace lockstep::inflation::detail
