/// The standard test problems, as sums of squared residuals.
#include "optimize/problems.hpp"

#include <cmath>
#include <complex>
#include <numbers>

namespace lockstep::test {
namespace {

using Complexes = std::vector<std::complex<double>>;

/// Returns the sum of the residuals' squares. Complex-step differentiation gives each derivative to
/// rounding.
Function least_squares(Complexes (*residuals)(const Complexes&)) {
  return [residuals](const Numbers& x, Numbers& gradient) {
    constexpr double kStep = 1e-30;
    std::complex<double> sum;
    for (std::size_t i = 0; i < x.size(); ++i) {
      Complexes moved(x.begin(), x.end());
      moved[i].imag(kStep);
      sum = 0;
      for (const std::complex<double> residual : residuals(moved)) {
        sum += residual * residual;
      }
      gradient[i] = sum.imag() / kStep;
    }
    return sum.real();
  };
}

Complexes freudenstein_roth(const Complexes& x) {
  return {-13. + x[0] + ((5. - x[1]) * x[1] - 2.) * x[1],
          -29. + x[0] + ((x[1] + 1.) * x[1] - 14.) * x[1]};
}

Complexes beale(const Complexes& x) {
  return {1.5 - x[0] * (1. - x[1]), 2.25 - x[0] * (1. - x[1] * x[1]),
          2.625 - x[0] * (1. - x[1] * x[1] * x[1])};
}

Complexes helical_valley(const Complexes& x) {
  const auto turn = std::atan(x[1] / x[0]) / (2 * std::numbers::pi) + (x[0].real() < 0 ? 0.5 : 0);
  return {10. * (x[2] - 10. * turn), 10. * (std::sqrt(x[0] * x[0] + x[1] * x[1]) - 1.), x[2]};
}

Complexes powell_singular(const Complexes& x) {
  return {x[0] + 10. * x[1], std::sqrt(5.) * (x[2] - x[3]), (x[1] - 2. * x[2]) * (x[1] - 2. * x[2]),
          std::sqrt(10.) * (x[0] - x[3]) * (x[0] - x[3])};
}

Complexes wood(const Complexes& x) {
  return {10. * (x[1] - x[0] * x[0]),
          1. - x[0],
          std::sqrt(90.) * (x[3] - x[2] * x[2]),
          1. - x[2],
          std::sqrt(10.) * (x[1] + x[3] - 2.),
          (x[1] - x[3]) / std::sqrt(10.)};
}

Complexes broyden_tridiagonal(const Complexes& x) {
  Complexes residuals;
  for (std::size_t i = 0; i < x.size(); ++i) {
    residuals.push_back((3. - 2. * x[i]) * x[i] - (i > 0 ? x[i - 1] : 0) -
                        2. * (i + 1 < x.size() ? x[i + 1] : 0) + 1.);
  }
  return residuals;
}

}  // namespace

double rosenbrock(const Numbers& x, Numbers& gradient) {
  double value = 0;
  for (std::size_t i = 0; i < x.size(); i += 2) {
    const double across = x[i + 1] - x[i] * x[i];
    value += 100 * across * across + (1 - x[i]) * (1 - x[i]);
    gradient[i] = -400 * across * x[i] - 2 * (1 - x[i]);
    gradient[i + 1] = 200 * across;
  }
  return value;
}

Function scaled_rosenbrock(int power) {
  return [power](const Numbers& x, Numbers& gradient) {
    const double value = rosenbrock(x, gradient);
    for (double& slope : gradient) {
      slope = std::ldexp(slope, power);
    }
    return std::ldexp(value, power);
  };
}

Numbers rosenbrock_start(std::size_t length) {
  Numbers start(length, 1);
  for (std::size_t i = 0; i < length; i += 2) {
    start[i] = -1.2 + std::sin(static_cast<double>(i)) / 8;
  }
  return start;
}

/// The counts are those of SciPy 1.17's L-BFGS-B and CG, until the gradient's norm is 1e-5.
std::vector<Standard> standard_problems() {
  return {{"Rosenbrock", rosenbrock, {-1.2, 1}, 0, 45, 78},
          {"Freudenstein and Roth",
           least_squares(freudenstein_roth),
           {0.5, -2},
           48.98425367924,
           21,
           34},
          {"Beale", least_squares(beale), {1, 1}, 0, 16, 41},
          {"helical valley", least_squares(helical_valley), {-1, 0, 0}, 0, 33, 90},
          {"Powell singular", least_squares(powell_singular), {3, -1, 0, 1}, 0, 46, 112},
          {"Wood", least_squares(wood), {-3, -1, -3, -1}, 0, 113, 147},
          {"Broyden tridiagonal", least_squares(broyden_tridiagonal), Numbers(20, -1), 0, 27, 52}};
}

std::vector<optimize::Settings> own_variants() {
  std::vector<optimize::Settings> variants;
  int index = 0;
  for (const optimize::Method method : kMethods) {
    for (const optimize::LineSearch search : kSearches) {
      if (index++ % world().ranks().size() == world().ranks().rank()) {
        variants.push_back({.method = method, .line_search = search});
      }
    }
  }
  return variants;
}

}  // namespace lockstep::test
