/// Follows a minimiser's progress, to tell when it has stalled or its line searches keep failing.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "lockstep/optimize/settings.hpp"

namespace lockstep::optimize {

struct ProgressMonitor {
  std::uint64_t failures = 0;  ///< The number of failed line searches in a row.
  std::uint64_t is_noisy = 0;  ///< See `LineSearchOptions::is_noisy`.
  /// The last iteration that brought the value or the gradient's norm to a new low.
  std::uint64_t last_new_low = 0;
  double lowest_value = HUGE_VAL;
  double lowest_norm = HUGE_VAL;

  void update(const Status& status) {
    if (status.value < lowest_value || status.gradient_norm < lowest_norm) {
      last_new_low = status.iterations;
    }
    lowest_value = std::min(lowest_value, status.value);
    lowest_norm = std::min(lowest_norm, status.gradient_norm);
  }

  /// Returns whether the last new low is too long ago. A long run may wait longer, since its
  /// gradient falls less steadily.
  [[nodiscard]] bool has_stalled(const Status& status) const {
    constexpr std::uint64_t kMinPatience = 20;
    return status.iterations - last_new_low >= std::max(kMinPatience, last_new_low / 2);
  }
};

}  // namespace lockstep::optimize
