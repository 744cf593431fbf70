/// The kernel that adds up the replicas of superaccumulators, before the sum over the ranks, and
/// the conversion of its result on the device.
#pragma once

#include <cmath>
#include <limits>

#include "lockstep/reduce/sums.hpp"

namespace lockstep::reduce {

/// Item i sums one limb of one superaccumulator over its replicas, and clears them. The limb's
/// digit and carry go into separate words, so that no sum over the ranks can overflow.
struct SumReplicas {
  std::int64_t count;
  std::int64_t* limbs;
  std::uint64_t* folded;

  LOCKSTEP_HD void operator()(std::int64_t i) const {
    std::int64_t* limb = limbs + i / kLimbs * kReplicas * kLimbs + i % kLimbs;
    std::int64_t digit = 0;
    std::int64_t carry = 0;
    LOCKSTEP_UNROLL
    for (std::ptrdiff_t replica = 0; replica < kReplicas; ++replica) {
      digit += limb[replica * kLimbs] & kDigitMask;
      carry += limb[replica * kLimbs] >> kDigitBits;
      limb[replica * kLimbs] = 0;
    }
    folded[2 * i] = digit;
    folded[2 * i + 1] = carry;
  }
};

/// Converts one superaccumulator from the words that `SumReplicas` leaves, summed over the ranks,
/// to a double, in a kernel. The result depends on the exact sum alone, and is within two units in
/// its last place. It is NaN if any term was not finite.
LOCKSTEP_HD double folded_value(const std::uint64_t* folded) {
  constexpr int kLowestExponent = -1074;
  // Digits from -2^31 to 2^31 - 1 are unique, and end at the same limb for either sign.
  std::int64_t carry = 0;
  double running = 0;
  double value = 0;
  int top = 0;
  for (std::ptrdiff_t limb = 0; limb < kValueLimbs; ++limb) {
    const std::int64_t sum = static_cast<std::int64_t>(folded[2 * limb]) + carry;
    const auto digit = static_cast<std::int32_t>(sum);
    carry = ((sum - digit) >> kDigitBits) + static_cast<std::int64_t>(folded[2 * limb + 1]);
    running = std::fma(running, 0x1p-32, static_cast<double>(digit));
    value = digit != 0 ? running : value;
    top = digit != 0 ? static_cast<int>(limb) : top;
  }
  std::uint64_t not_finite = 0;
  for (int word = 2 * kValueLimbs; word < 2 * kLimbs; ++word) {
    not_finite |= folded[word];
  }
  return not_finite != 0 ? std::numeric_limits<double>::quiet_NaN()
                         : std::ldexp(value, kDigitBits * top + kLowestExponent);
}

}  // namespace lockstep::reduce
