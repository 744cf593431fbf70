/// Unit vectors, with the chain rule of their normalisation.
#pragma once

#include "md/kernels/vec3.hpp"

namespace lockstep::md {

/// A normalised vector. `pull_back` turns a derivative by the unit vector into a derivative by the
/// original vector. The zero vector has a zero direction.
struct Direction {
  double inverse_length;
  Vec3 unit;

  LOCKSTEP_HD explicit Direction(const Vec3& vector)
      : inverse_length(dot(vector, vector) == 0 ? 0 : rsqrt(dot(vector, vector))),
        unit(inverse_length * vector) {}

  [[nodiscard]] LOCKSTEP_HD Vec3 perpendicular_part(const Vec3& vector) const {
    return add_scaled(vector, -dot(unit, vector), unit);
  }
  [[nodiscard]] LOCKSTEP_HD Vec3 pull_back(const Vec3& by_unit) const {
    return inverse_length * perpendicular_part(by_unit);
  }
};

}  // namespace lockstep::md
