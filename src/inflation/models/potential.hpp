/// An inflaton's potential, which is a monomial or a cubic spline through a table.
#pragma once

#include <array>
#include <cmath>
#include <string>
#include <vector>

#include "lockstep/comm/communicator.hpp"
#include "lockstep/exec/math.hpp"

namespace lockstep::inflation {

/// A knot of the spline. From `phi` to the next knot, V is a cubic in the distance from `phi`, with
/// these coefficients in ascending order.
struct Knot {
  double phi;
  std::array<double, 4> cubic;
};

/// The potential V(phi), as host and device code evaluate it. It doesn't own its knots.
struct Potential {
  double v0 = 0;
  double power = 0;
  /// The knots by ascending phi, or null for the monomial v0 |phi|^power.
  const Knot* knots = nullptr;
  int count = 0;

  [[nodiscard]] LOCKSTEP_HD double value(double phi) const {
    if (knots != nullptr) {
      return spline(phi)[0];
    }
    // The common powers are much faster to compute as products.
    const double square = phi * phi;
    if (power == 0 || power == 2 || power == 4) {
      return v0 * (power >= 2 ? square : 1) * (power == 4 ? square : 1);
    }
    return v0 * math::pow(std::abs(phi), power);
  }

  /// The logarithmic derivative V'/V.
  [[nodiscard]] LOCKSTEP_HD double log_slope(double phi) const {
    if (knots != nullptr) {
      const auto [v, slope] = spline(phi);
      return slope / v;
    }
    return power == 0 ? 0 : power / phi;
  }

 private:
  /// Returns V and V', from the knot that a binary search finds.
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
