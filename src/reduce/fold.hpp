/// Merges the replicas of accumulators, ready for the sum over ranks.
#pragma once

#include "lockstep/reduce/sums.hpp"

namespace lockstep::reduce {

/// Item i is one limb of one accumulator. Its digit and its carry are kept apart, so that no sum
/// over ranks can overflow. The replicas are cleared as they are read.
struct Fold {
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
