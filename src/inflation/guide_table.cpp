/// A solved guide: what its table tells, and its form in a run file.
#include <cmath>

#include "inflation/guide.hpp"

namespace lockstep::inflation {

bool Guide::meets_wall(double wall) const {
  constexpr double kNearSpreads = 3;
  // A row reaches at least 9.6 standard deviations past the weight's mean.
  constexpr double kSpreadsInRow = 9.6;
  for (std::size_t n = 0; n < rows.size(); ++n) {
    const double top = rows[n].origin + rows[n].spacing * (detail::kSteerNodes - 1);
    if (rows[n].is_walled && path[n] - wall < kNearSpreads * (top - path[n]) / kSpreadsInRow) {
      return true;
    }
  }
  return forecast.mean - wall < kNearSpreads * std::sqrt(forecast.variance);
}

std::vector<double> Guide::flattened() const {
  std::vector<double> numbers{forecast.log_weight,
                              forecast.mean,
                              forecast.variance,
                              forecast.missed,
                              forecast.mean_shift,
                              forecast.variance_shift,
                              path[0]};
  for (std::size_t n = 0; n < rows.size(); ++n) {
    const Row& row = rows[n];
    numbers.insert(numbers.end(), {path[n + 1], row.origin, row.spacing, row.is_walled ? 1.0 : 0});
    for (const auto [shift, width] : row.steers) {
      numbers.insert(numbers.end(), {shift, width});
    }
  }
  return numbers;
}

std::optional<Guide> Guide::unflattened(std::span<const double> numbers) {
  constexpr std::size_t kHead = 7;
  constexpr std::size_t kRow = 4 + 2 * detail::kSteerNodes;
  if (numbers.size() % kRow != kHead) {
    return std::nullopt;
  }
  const double* next = numbers.data();
  Guide guide{{*next++, *next++, *next++, *next++, *next++, *next++}, {*next++}};
  guide.rows.resize(numbers.size() / kRow);
  for (Row& row : guide.rows) {
    guide.path.push_back(*next++);
    row = {*next++, *next++, *next++ != 0};
    for (detail::Steer<double>& steer : row.steers) {
      steer = {*next++, *next++};
    }
  }
  return guide;
}

}  // namespace lockstep::inflation
