/// Sums of doubles with no rounding until the end, and so the same in any order.
///
/// The sum is one long fixed-point number that covers the whole range of a double (Kulisch's
/// superaccumulator). Each 64-bit limb holds one 32-bit digit, and the spare bits let carries be
/// deferred.
#pragma once

#include <array>
#include <cstdint>
#include <cstring>

#include "lockstep/exec/portable.hpp"

namespace lockstep::reduce {

inline constexpr int kDigitBits = 32;
inline constexpr std::int64_t kDigitMask = (std::int64_t{1} << kDigitBits) - 1;

/// The limbs for bits 2^-1074 to 2^1023, with two more for carries.
inline constexpr int kValueLimbs = 68;
/// Three further limbs count the terms that are +infinity, -infinity and NaN.
inline constexpr int kLimbs = kValueLimbs + 3;

/// The signed digits that a double adds to three consecutive limbs.
struct Digits {
  int first_limb;
  std::array<std::int64_t, 3> values;
};

/// Splits a double into the digits of the superaccumulator, exactly.
LOCKSTEP_HD Digits digits_of(double value) {
  constexpr int kFractionBits = 52;
  constexpr int kSpecialExponent = 0x7ff;
  constexpr std::uint64_t kLeadingBit = std::uint64_t{1} << kFractionBits;
  std::uint64_t bits = 0;
  std::memcpy(&bits, &value, sizeof bits);
  const std::int64_t sign = bits >> 63 != 0 ? -1 : 1;
  const int exponent = static_cast<int>(bits >> kFractionBits) & kSpecialExponent;
  const std::uint64_t fraction = bits & (kLeadingBit - 1);
  if (exponent == kSpecialExponent) {
    const std::int64_t infinite = fraction == 0 ? 1 : 0;
    return {kValueLimbs, {sign > 0 ? infinite : 0, sign < 0 ? infinite : 0, 1 - infinite}};
  }
  const std::uint64_t mantissa = exponent > 0 ? fraction | kLeadingBit : fraction;
  const int lowest_bit = exponent > 0 ? exponent - 1 : 0;
  const int shift = lowest_bit % kDigitBits;
  const auto upper = static_cast<std::int64_t>(mantissa >> (kDigitBits - shift));
  return {lowest_bit / kDigitBits,
          {sign * static_cast<std::int64_t>(mantissa << shift & kDigitMask),
           sign * (upper & kDigitMask), sign * (upper >> kDigitBits)}};
}

/// An exact sum on the host, of up to 2^63 terms.
class ExactSum {
 public:
  using Limbs = std::array<std::int64_t, kLimbs>;

  ExactSum() = default;
  /// Builds a sum from limbs that are each under 2^62 in magnitude.
  explicit ExactSum(const Limbs& limbs) : limbs_(limbs) { carry(); }

  void add(double value) {
    const Digits digits = digits_of(value);
    for (int i = 0; i < 3; ++i) {
      limbs_[digits.first_limb + i] += digits.values[i];
    }
    if (++uncarried_ == kMaxUncarried) {
      carry();
    }
  }

  /// Returns the limbs with the carries propagated: all but the highest hold one unsigned digit.
  [[nodiscard]] Limbs limbs() const { return ExactSum(limbs_).limbs_; }

  /// Returns the sum rounded to the nearest double, with ties to even. Overflow gives infinity, and
  /// infinities and NaNs among the terms give what IEEE addition would.
  [[nodiscard]] double value() const;

 private:
  static constexpr int kMaxUncarried = 1 << 29;

  void carry();

  Limbs limbs_{};
  int uncarried_ = 0;
};

}  // namespace lockstep::reduce
