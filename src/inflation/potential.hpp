/// An inflaton's potential: a monomial, or a cubic spline through a table.
#pragma once

#include <array>
#include <cmath>
#include <string>
#include <vector>

#include "lockstep/comm/communicator.hpp"
#include "lockstep/exec/portable.hpp"

namespace lockstep::inflation {

/// From `phi` to the next knot, V is the cubic in the distance from `phi` with these coefficients.
struct Knot {
  double phi;
  std::array<double, 4> cubic;
};

struct Potential {
  double v0 = 0;
  double power = 0;
  const Knot* knots = nullptr;  ///< Ascending. Null for the monomial v0 |phi|^power.
  int count = 0;

  [[nodiscard]] LOCKSTEP_HD double value(double phi) const {
    if (knots != nullptr) {
      return spline(phi)[0];
    }
    // The usual powers are much quicker as products.
    const double square = phi * phi;
    if (power == 0 || power == 2 || power == 4) {
      return v0 * (power >= 2 ? square : 1) * (power == 4 ? square : 1);
    }
    return v0 * std::pow(std::abs(phi), power);
  }

  /// V'/V.
  [[nodiscard]] LOCKSTEP_HD double log_slope(double phi) const {
    if (knots != nullptr) {
      const auto [v, slope] = spline(phi);
      return slope / v;
    }
    return power == 0 ? 0 : power / phi;
  }

 private:
  [[nodiscard]] LOCKSTEP_HD std::array<double, 2> spline(double phi) const {
    const Knot* knot = knots;
    for (int span = count - 1; span > 1; span -= span / 2) {
      knot += knot[span / 2].phi <= phi ? span / 2 : 0;
    }
    const double t = phi - knot->phi;
    const auto [a, b, c, d] = knot->cubic;
    return {std::fma(std::fma(std::fma(d, t, c), t, b), t, a),
            std::fma(std::fma(3 * d, t, 2 * c), t, b)};
  }
};

/// Reads a table of phi and V, and gives every rank the not-a-knot spline through them.
std::vector<Knot> read_potential(const comm::Communicator& ranks, const std::string& path);

}  // namespace lockstep::inflation
