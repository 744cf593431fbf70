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
  /// The knots' range is cut into `count` equal cells. Entry i is the last knot before cell i, or
  /// the first knot, so a search has only the knots of one cell left.
  const int* cell_knots = nullptr;
  double first_phi = 0;
  double cells_per_phi = 0;

  [[nodiscard]] LOCKSTEP_HD int cell_of(double phi) const {
    return static_cast<int>(math::clamp_from_zero((phi - first_phi) * cells_per_phi, count - 1.0));
  }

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

  /// V and its logarithmic derivative V'/V.
  [[nodiscard]] LOCKSTEP_HD std::array<double, 2> value_and_log_slope(double phi) const {
    if (knots != nullptr) {
      const auto [v, slope] = spline(phi);
      return {v, slope / v};
    }
    return {value(phi), power == 0 ? 0 : power / phi};
  }

 private:
  /// Returns V and V', from the knot that a binary search finds.
  [[nodiscard]] LOCKSTEP_HD std::array<double, 2> spline(double phi) const {
    const int* cell = cell_knots + cell_of(phi);
    const Knot* knot = knots + cell[0];
    for (int span = cell[1] - cell[0] + 1; span > 1; span -= span / 2) {
      knot += knot[span / 2].phi <= phi ? span / 2 : 0;
    }
    const double t = phi - knot->phi;
    const auto [a, b, c, d] = knot->cubic;
    return {std::fma(std::fma(std::fma(d, t, c), t, b), t, a),
            std::fma(std::fma(3 * d, t, 2 * c), t, b)};
  }
};

/// A spline's knots and their index, on the host.
class Spline {
 public:
  explicit Spline(std::vector<Knot> knots);
  Spline(const Spline& other) : Spline(other.knots_) {}
  Spline(Spline&&) = default;
  Spline& operator=(const Spline&) = delete;
  Spline& operator=(Spline&&) = default;
  ~Spline() = default;

  [[nodiscard]] const Potential& view() const { return view_; }
  [[nodiscard]] const std::vector<Knot>& knots() const { return knots_; }
  [[nodiscard]] const std::vector<int>& cell_knots() const { return cell_knots_; }

 private:
  std::vector<Knot> knots_;
  std::vector<int> cell_knots_;
  Potential view_;
};

/// Returns the not-a-knot spline through at least four knots, of which only the values are set.
std::vector<Knot> fitted_spline(std::vector<Knot> knots);

/// Reads a table of phi and V, and gives every rank the not-a-knot spline through them.
std::vector<Knot> read_potential(const comm::Communicator& ranks, const std::string& path);

}  // namespace lockstep::inflation
