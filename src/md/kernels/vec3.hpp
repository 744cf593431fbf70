/// Three-dimensional vectors and their arithmetic, for host and device code.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <numbers>
#include <span>

#include "lockstep/exec/math.hpp"

namespace lockstep::md {

using math::fast::exp2_neg;
using math::fast::reciprocal;
using math::fast::rsqrt;

using Vec3 = std::array<double, 3>;

/// One vector for each of the N atoms of a term or a cluster.
template <std::size_t N>
using Vec3Tuple = std::array<Vec3, N>;

/// A few numbers that a kernel keeps in registers.
template <class Real, std::size_t N>
using Values = std::array<Real, N>;

LOCKSTEP_HD Vec3 operator+(const Vec3& a, const Vec3& b) {
  return {a[0] + b[0], a[1] + b[1], a[2] + b[2]};
}
LOCKSTEP_HD Vec3 operator-(const Vec3& a, const Vec3& b) {
  return {a[0] - b[0], a[1] - b[1], a[2] - b[2]};
}
LOCKSTEP_HD Vec3 operator*(double s, const Vec3& a) { return {s * a[0], s * a[1], s * a[2]}; }

/// Returns a + s b, with one rounding for each component.
LOCKSTEP_HD Vec3 add_scaled(const Vec3& a, double s, const Vec3& b) {
  return {std::fma(s, b[0], a[0]), std::fma(s, b[1], a[1]), std::fma(s, b[2], a[2])};
}

template <class Real>
LOCKSTEP_HD Real dot(const std::array<Real, 3>& a, const std::array<Real, 3>& b) {
  return std::fma(a[2], b[2], std::fma(a[1], b[1], a[0] * b[0]));
}

LOCKSTEP_HD Vec3 cross(const Vec3& a, const Vec3& b) {
  return {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
}

/// Returns one atom's vector, from the x, y and z of one atom after another.
inline Vec3 vector_of(std::span<const double> values, std::size_t atom) {
  return {values[3 * atom], values[3 * atom + 1], values[3 * atom + 2]};
}

/// A view of one vector for each atom, in device memory.
struct Vec3Array {
  double* values;

  LOCKSTEP_HD Vec3 operator[](std::int64_t atom) const {
    return {values[3 * atom], values[3 * atom + 1], values[3 * atom + 2]};
  }
  LOCKSTEP_HD void set(std::int64_t atom, const Vec3& value) const {
    values[3 * atom] = value[0];
    values[3 * atom + 1] = value[1];
    values[3 * atom + 2] = value[2];
  }
};

}  // namespace lockstep::md
