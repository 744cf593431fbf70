#include "lockstep/stats/thermalisation.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace lockstep::stats {
namespace {

constexpr std::size_t kFewestToJudge = 8;
/// A start this many standard deviations from the rest is no fluctuation.
constexpr double kFarDeviations = 5;

struct Truncation {
  std::size_t at = 0;
  /// Of the values from there on.
  double mean = 0;
  double variance = 0;
};

/// The cut, no later than `latest`, after which the naive error of the mean is least.
Truncation least_error_cut(std::span<const double> series, std::size_t latest) {
  Truncation best;
  double least = std::numeric_limits<double>::infinity();
  double mean = 0;
  double squares = 0;  // Welford's sum, from the end backwards.
  for (std::size_t at = series.size(); at-- > 0;) {
    const auto count = static_cast<double>(series.size() - at);
    const double step = series[at] - mean;
    mean += step / count;
    squares += step * (series[at] - mean);
    if (at <= latest && squares / (count * count) <= least) {
      least = squares / (count * count);
      best = {at, mean, squares / count};
    }
  }
  return best;
}

}  // namespace

Thermalisation thermalisation(std::span<const double> series) {
  const std::size_t count = series.size();
  if (count < kFewestToJudge) {
    return {};
  }
  const std::size_t latest = count - std::max(count / 4, kFewestToJudge / 2);
  const Truncation cut = least_error_cut(series, latest);
  const bool starts_far = std::ranges::any_of(series.first(cut.at), [&](double value) {
    return std::abs(value - cut.mean) > kFarDeviations * std::sqrt(cut.variance);
  });
  if (!starts_far) {
    // A late cut then only picks a quiet stretch.
    return {least_error_cut(series, count / 2).at};
  }
  if (cut.at == latest) {
    return {count, false};
  }
  // At the cut the drift has only sunk to the noise of one value, which the mean's error is below.
  return {cut.at + std::min(cut.at, (count - cut.at) / 3)};
}

}  // namespace lockstep::stats
