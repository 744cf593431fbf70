/// The numbers of states for which the objective's kernels are compiled.
///
/// Any other alphabet is padded: unused states go between its letters and its gap. They occur in no
/// sequence and have no probability, so their fields and couplings stay zero.
#pragma once

#include <array>
#include <type_traits>

#include "lockstep/potts/alphabet.hpp"

namespace lockstep::potts {

/// The products need a multiple of four states besides the gap. These suit nucleotides, proteins,
/// proteins joined to nucleotides, and the largest alphabet.
inline constexpr std::array kKernelStates{5, 21, 25, 33};
static_assert(kKernelStates.back() >= Alphabet::kMaxStates);

/// Returns the number of states to which an alphabet is padded.
constexpr int kernel_states(const Alphabet& alphabet) {
  for (const int states : kKernelStates) {
    if (states >= state_count(alphabet)) {
      return states;
    }
  }
  return kKernelStates.back();
}

/// Returns `work(constant)`, with `states` as a `std::integral_constant`.
template <std::size_t kIndex = 0, class Work>
auto with_kernel_states(int states, const Work& work) {
  if constexpr (kIndex + 1 < kKernelStates.size()) {
    if (states != kKernelStates[kIndex]) {
      return with_kernel_states<kIndex + 1>(states, work);
    }
  }
  constexpr int kStates = kKernelStates[kIndex];
  return work(std::integral_constant<int, kStates>{});
}

}  // namespace lockstep::potts
