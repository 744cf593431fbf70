/// The kernel that adds up the replicas of superaccumulators, before the sum over the ranks.
#pragma once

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

}  // namespace lockstep::reduce
