/// Scales a function by a power of two, so that its gradient's norm stays where products are safe.
#pragma once

#include <algorithm>
#include <cmath>
#include <string>
#include <type_traits>
#include <variant>

#include "lockstep/error.hpp"
#include "optimize/checkpoint.hpp"
#include "optimize/direction_rule.hpp"

namespace lockstep::optimize {

/// Returns the norm of the unscaled gradient at the current point, where the unscaled value is
/// `value` and the scaled gradient's squares sum to `squared`. If the scaled norm has left the
/// range 2^-200 to 2^200, the workspace's exponent changes to bring that norm to about 1. The range
/// is so narrow because Hager and Zhang's beta holds the norm's fourth power. A float's norm never
/// leaves it.
template <class Real>
double keep_in_range(Workspace<Real>& work, double value, double squared) {
  constexpr int kRange = 200;
  const bool is_large = squared > std::ldexp(1.0, 2 * kRange);
  const bool is_small = squared < std::ldexp(1.0, -2 * kRange);
  if (std::is_same_v<Real, float> || !(is_large || is_small) || !std::isfinite(value)) {
    return std::ldexp(std::sqrt(squared), work.exponent);
  }
  // This shift brings the square of any double from beyond the range into a double's own.
  const int shift = is_large ? -3 * kRange : 3 * kRange;
  const double shifted =
      std::sqrt(work.combine(LinearCombination<Real>()
                                 .add(std::ldexp(1.0, shift), work.current.gradient.data())
                                 .square())[0]);
  const double norm = std::ldexp(shifted, work.exponent - shift);
  if (norm > 0 && std::isfinite(norm)) {
    constexpr int kMaxValueExponent = 1000;  // The scaled value stays under this power of two.
    const int exponent =
        std::ilogb(std::max(norm, std::ldexp(std::abs(value), -kMaxValueExponent)));
    work.rescale(work.current.gradient, work.exponent - exponent);
    work.exponent = exponent;
  }
  return norm;
}

/// A run file holds the exponent only if it isn't 0.
inline void store_exponent(io::RunFileWriter& file, int exponent) {
  if (exponent != 0) {
    file.set(stored_name("scale_exponent"), static_cast<double>(exponent));
  }
}

inline int stored_exponent(const io::RunFileReader& file) {
  constexpr double kLargest = 1100;
  const std::string name = stored_name("scale_exponent");
  const io::Value value = file.has(name) ? file.get(name) : io::Value(0.0);
  const double* exponent = std::get_if<double>(&value);
  if (exponent == nullptr || !(std::abs(*exponent) < kLargest)) {
    throw DamagedFile(file.path() + ": damaged: " + name + " is out of range");
  }
  return static_cast<int>(*exponent);
}

}  // namespace lockstep::optimize
