/// Propagates a superaccumulator's carries, and rounds its value to a double.

#include "lockstep/reduce/exact_sum.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace lockstep::reduce {
namespace {

using Double = std::numeric_limits<double>;

/// Rounds a non-negative number, whose carries are propagated, to the nearest double, with ties to
/// even.
double round_magnitude(const ExactSum::Limbs& limbs) {
  const auto bit = [&](int i) { return limbs[i / kDigitBits] >> (i % kDigitBits) & 1; };
  int top = kValueLimbs * kDigitBits - 1;
  while (top >= kDigitBits && limbs[top / kDigitBits] == 0) {
    top -= kDigitBits;
  }
  while (top >= 0 && bit(top) == 0) {
    --top;
  }
  const int lowest = std::max(0, top - Double::digits + 1);
  std::int64_t mantissa = 0;
  for (int i = top; i >= lowest; --i) {
    mantissa = 2 * mantissa + bit(i);
  }
  if (lowest > 0 && bit(lowest - 1) != 0) {
    bool up = mantissa % 2 != 0;
    for (int i = lowest - 2; i >= 0 && !up; --i) {
      up = bit(i) != 0;
    }
    mantissa += up ? 1 : 0;
  }
  return std::ldexp(static_cast<double>(mantissa), lowest + Double::min_exponent - Double::digits);
}

}  // namespace

void ExactSum::carry() {
  for (int i = 0; i + 1 < kValueLimbs; ++i) {
    limbs_[i + 1] += limbs_[i] >> kDigitBits;
    limbs_[i] &= kDigitMask;
  }
  uncarried_ = 0;
}

double ExactSum::value() const {
  const bool plus_infinity = limbs_[kValueLimbs] != 0;
  const bool minus_infinity = limbs_[kValueLimbs + 1] != 0;
  if (limbs_[kValueLimbs + 2] != 0 || (plus_infinity && minus_infinity)) {
    return Double::quiet_NaN();
  }
  if (plus_infinity || minus_infinity) {
    return plus_infinity ? Double::infinity() : -Double::infinity();
  }
  Limbs carried = limbs();
  if (carried[kValueLimbs - 1] >= 0) {
    return round_magnitude(carried);
  }
  for (std::int64_t& limb : carried) {
    limb = -limb;
  }
  return -round_magnitude(ExactSum(carried).limbs_);
}

}  // namespace lockstep::reduce
