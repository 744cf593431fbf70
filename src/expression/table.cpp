/// Solves for the slopes of a cubic spline.
#include "lockstep/expression/table.hpp"

#include <cstddef>
#include <span>
#include <vector>

namespace lockstep::expression {

std::vector<double> spline_slopes(std::span<const double> values, bool is_periodic) {
  // The system is diagonally dominant, and each Gauss-Seidel sweep at least halves the error.
  constexpr int kSweeps = 60;
  const std::size_t n = values.size();
  std::vector<double> slopes(n);
  for (int sweep = 0; sweep < kSweeps && n > 1; ++sweep) {
    for (std::size_t i = 0; i < n; ++i) {
      const std::size_t before = (i + n - 1) % n;
      const std::size_t after = (i + 1) % n;
      if (!is_periodic && i == 0) {
        slopes[i] = (3 * (values[after] - values[i]) - slopes[after]) / 2;
      } else if (!is_periodic && after == 0) {
        slopes[i] = (3 * (values[i] - values[before]) - slopes[before]) / 2;
      } else {
        slopes[i] = (3 * (values[after] - values[before]) - slopes[before] - slopes[after]) / 4;
      }
    }
  }
  return slopes;
}

}  // namespace lockstep::expression
