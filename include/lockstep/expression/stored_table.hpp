/// Looks up and interpolates the tables in a program's data, on the host and the device.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>

#include "lockstep/exec/portable.hpp"

namespace lockstep::expression {

/// A discrete table is stored as its three extents, followed by its values.
LOCKSTEP_HD double look_up(const double* table, const std::array<double, 3>& at) {
  double place = 0;
  LOCKSTEP_UNROLL
  for (int axis = 2; axis >= 0; --axis) {
    place = place * table[axis] + std::clamp(std::floor(at[axis] + 0.5), 0.0, table[axis] - 1);
  }
  return std::isnan(place) ? place : table[3 + static_cast<int>(place)];
}

/// The kind of a spline with knots of its own. A natural spline is of kind 0, and a periodic one
/// of kind 1.
inline constexpr double kUnevenSpline = 2;

/// One interval of a spline: its width, and the values and slopes at its ends. The slopes are per
/// width.
struct SplineInterval {
  double width;
  std::array<double, 4> ends;

  /// The derivative of this order, at the fraction t of the interval.
  [[nodiscard]] LOCKSTEP_HD double at(int order, double t) const {
    const double rise = ends[2] - ends[0];
    std::array<double, 4> cubic{ends[0], ends[1], 3 * rise - 2 * ends[1] - ends[3],
                                ends[1] + ends[3] - 2 * rise};
    for (int taken = 0; taken < order; ++taken) {
      cubic = {cubic[1] / width, 2 * cubic[2] / width, 3 * cubic[3] / width, 0};
    }
    return cubic[0] + t * (cubic[1] + t * (cubic[2] + t * cubic[3]));
  }
};

/// An uneven spline has an argument, a value and a slope for each knot.
LOCKSTEP_HD double interpolate_uneven(const double* table, int order, double x) {
  constexpr std::ptrdiff_t kPerKnot = 3;
  const double* knot = table + 4;
  for (auto span = static_cast<int>(table[2]); span > 1; span -= span / 2) {
    knot += knot[kPerKnot * (span / 2)] <= x ? kPerKnot * (span / 2) : 0;
  }
  const double width = knot[kPerKnot] - knot[0];
  const double t = (x - knot[0]) / width;
  if (order > 0 && (t < 0 || t > 1)) {
    return 0;
  }
  return SplineInterval{width, {knot[1], knot[2] * width, knot[4], knot[5] * width}}.at(
      order, std::clamp(t, 0.0, 1.0));
}

/// A spline is stored as its first argument, its step, its count of intervals and its kind. An
/// even spline then has a value and a slope for each knot.
LOCKSTEP_HD double interpolate(const double* table, int order, double x) {
  if (table[3] == kUnevenSpline) {
    return interpolate_uneven(table, order, x);
  }
  const double intervals = table[2];
  double place = (x - table[0]) / table[1];
  place -= table[3] != 0 ? intervals * std::floor(place / intervals) : 0;
  if (std::isnan(place) || (table[3] == 0 && (place < 0 || place > intervals))) {
    return std::isnan(place) ? place : 0;
  }
  const double interval = std::clamp(std::floor(place), 0.0, intervals - 1);
  const double* knots = table + 4 + 2 * static_cast<std::ptrdiff_t>(interval);
  return SplineInterval{table[1], {knots[0], knots[1], knots[2], knots[3]}}.at(order,
                                                                               place - interval);
}

}  // namespace lockstep::expression
