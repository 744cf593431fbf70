/// Vectors in space.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <numbers>

#include "lockstep/exec/math.hpp"

namespace lockstep::md {

using math::fast::exp2_neg;
using math::fast::reciprocal;
using math::fast::rsqrt;

using Vec = std::array<double, 3>;

LOCKSTEP_HD Vec operator+(const Vec& a, const Vec& b) {
  return {a[0] + b[0], a[1] + b[1], a[2] + b[2]};
}
LOCKSTEP_HD Vec operator-(const Vec& a, const Vec& b) {
  return {a[0] - b[0], a[1] - b[1], a[2] - b[2]};
}
LOCKSTEP_HD Vec operator*(double s, const Vec& a) { return {s * a[0], s * a[1], s * a[2]}; }

/// a + s b
LOCKSTEP_HD Vec along(const Vec& a, double s, const Vec& b) {
  return {std::fma(s, b[0], a[0]), std::fma(s, b[1], a[1]), std::fma(s, b[2], a[2])};
}

template <class Real>
LOCKSTEP_HD Real dot(const std::array<Real, 3>& a, const std::array<Real, 3>& b) {
  return std::fma(a[2], b[2], std::fma(a[1], b[1], a[0] * b[0]));
}

LOCKSTEP_HD Vec cross(const Vec& a, const Vec& b) {
  return {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
}

/// One vector for each atom, in device memory.
struct Vectors {
  double* values;

  LOCKSTEP_HD Vec operator[](std::int64_t atom) const {
    return {values[3 * atom], values[3 * atom + 1], values[3 * atom + 2]};
  }
  LOCKSTEP_HD void set(std::int64_t atom, const Vec& value) const {
    values[3 * atom] = value[0];
    values[3 * atom + 1] = value[1];
    values[3 * atom + 2] = value[2];
  }
};

}  // namespace lockstep::md
