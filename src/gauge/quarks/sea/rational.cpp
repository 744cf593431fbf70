/// Computes Zolotarev's coefficients from Jacobi's elliptic functions, as in Luscher,
/// arXiv:1002.4232, section 2.6.
#include "gauge/quarks/sea/rational.hpp"

#include <fmt/format.h>

#include <array>
#include <cmath>
#include <numbers>
#include <utility>

#include "lockstep/error.hpp"
#include "lockstep/krylov/vectors.hpp"

namespace lockstep::gauge {
namespace {

/// cn^2 / sn^2 at the share `fraction` of the quarter period, for the modulus whose complement is
/// `complement`. The arithmetic-geometric mean gives the amplitude (Abramowitz and Stegun, 16.4).
double cotangent_squared(double fraction, double complement) {
  constexpr int kMeans = 10;
  std::array<double, kMeans> moduli{};
  double a = 1;
  double b = complement;
  for (double& modulus : moduli) {
    modulus = (a - b) / (a + b);
    b = std::sqrt(b * std::exchange(a, (a + b) / 2));
  }
  double amplitude = std::ldexp(fraction * std::numbers::pi / 2, kMeans);
  for (int i = kMeans - 1; i >= 0; --i) {
    amplitude = (amplitude + std::asin(moduli.at(i) * std::sin(amplitude))) / 2;
  }
  return std::pow(std::tan(amplitude), -2);
}

}  // namespace

double Rational::operator()(double x) const {
  double value = factor;
  for (std::size_t k = 0; k < shifts.size(); ++k) {
    value *= (x + zeros[k]) / (x + shifts[k]);
  }
  return value;
}

PartialFractions Rational::partial_fractions() const {
  PartialFractions fractions{factor};
  for (std::size_t k = 0; k < shifts.size(); ++k) {
    double residue = factor;
    for (std::size_t l = 0; l < shifts.size(); ++l) {
      residue *= (zeros[l] - shifts[k]) / (l == k ? 1 : shifts[l] - shifts[k]);
    }
    fractions.poles.push_back({residue, shifts[k]});
  }
  return fractions;
}

Rational inverse_square_root(double lowest, double highest, double error) {
  for (int degree = 1; degree <= krylov::kMaxColumns; ++degree) {
    Rational r;
    for (int k = 1; k <= 2 * degree; ++k) {
      const double a = cotangent_squared(k / (2.0 * degree + 1), std::sqrt(lowest / highest));
      (k % 2 == 1 ? r.zeros : r.shifts).push_back(a * highest);
    }
    // The error has its extremes, of opposite signs, at the two ends among other places.
    const double first = std::sqrt(lowest) * r(lowest);
    const double last = std::sqrt(highest) * r(highest);
    r.factor = 2 / (first + last);
    if (std::abs(last - first) <= error * (first + last)) {
      return r;
    }
  }
  throw InputError(fmt::format(
      "a rational approximation from {:g} to {:g} needs more than {} poles; narrow --strange-min "
      "and --strange-max",
      lowest, highest, krylov::kMaxColumns));
}

}  // namespace lockstep::gauge
