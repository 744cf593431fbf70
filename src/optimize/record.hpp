/// What a minimiser remembers of its progress, to tell when it has stalled.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "lockstep/optimize/settings.hpp"

namespace lockstep::optimize {

/// How a run has fared.
struct Record {
  std::uint64_t failures = 0;  ///< Of searches in a row.
  std::uint64_t is_rough = 0;  ///< See `SearchRules`.
  /// The last iteration that brought the value or the gradient's norm to a new low.
  std::uint64_t last_gain = 0;
  double lowest_value = HUGE_VAL;
  double lowest_norm = HUGE_VAL;

  void note(const Status& status) {
    if (status.value < lowest_value || status.gradient_norm < lowest_norm) {
      last_gain = status.iterations;
    }
    lowest_value = std::min(lowest_value, status.value);
    lowest_norm = std::min(lowest_norm, status.gradient_norm);
  }

  /// A long run gets more patience, since its gradient falls less steadily.
  [[nodiscard]] bool has_stalled(const Status& status) const {
    constexpr std::uint64_t kMinPatience = 20;
    return status.iterations - last_gain >= std::max(kMinPatience, last_gain / 2);
  }
};

}  // namespace lockstep::optimize
