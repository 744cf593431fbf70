/// Solves for the slopes of a cubic spline, and lays tables out for programs.
#include "lockstep/expression/table.hpp"

#include <cstddef>
#include <span>
#include <vector>

#include "lockstep/expression/stored_table.hpp"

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

void append_table(const Table& table, std::vector<double>& data) {
  const std::vector<double>& values = table.values;
  if (!table.extents.empty()) {
    for (std::size_t axis = 0; axis < 3; ++axis) {
      data.push_back(axis < table.extents.size() ? table.extents[axis] : 1);
    }
    data.insert(data.end(), values.begin(), values.end());
    return;
  }
  const auto intervals = static_cast<double>(values.size() - 1);
  if (!table.knots.empty()) {
    data.insert(data.end(), {0, 0, intervals, kUnevenSpline});
    for (std::size_t knot = 0; knot < values.size(); ++knot) {
      data.insert(data.end(), {table.knots[knot], values[knot], table.slopes[knot]});
    }
    return;
  }
  data.insert(data.end(), {table.min, (table.max - table.min) / intervals, intervals,
                           table.is_periodic ? 1.0 : 0.0});
  const std::vector<double> slopes = spline_slopes(
      std::span(values).first(values.size() - (table.is_periodic ? 1 : 0)), table.is_periodic);
  for (std::size_t knot = 0; knot < values.size(); ++knot) {
    data.insert(data.end(), {values[knot], slopes[knot % slopes.size()]});
  }
}

}  // namespace lockstep::expression
