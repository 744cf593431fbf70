/// Finds the end of thermalisation: the marginal standard error rule (MSER) proposes a cut, and
/// tests for a drift decide whether to use and extend that cut.

#include "lockstep/stats/thermalisation.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <numeric>
#include <vector>

#include "lockstep/stats/estimate.hpp"

namespace lockstep::stats {
namespace {

/// A start that lies this many standard deviations from the rest of the series counts as a drift.
constexpr double kFarDeviations = 5;
/// Thresholds on a slope, in units of its error. A slope above the first is a drift by itself.
/// After a cut, a slope above the second, in the direction of the earlier drift, means that the
/// drift goes on.
constexpr double kCertainTrend = 8;
constexpr double kSuspectTrend = 2.5;

struct Truncation {
  std::size_t at = 0;
  /// The mean and the variance of the values from index `at` on.
  double mean = 0;
  double variance = 0;
};

/// Returns the cut, no later than `latest`, that minimises the naive standard error of the
/// remaining values' mean.
Truncation mser_cut(std::span<const double> series, std::size_t latest) {
  Truncation best;
  double min_error = std::numeric_limits<double>::infinity();
  double mean = 0;
  double squares = 0;  // Welford's sum of squared deviations, from the end backwards.
  for (std::size_t at = series.size(); at-- > 0;) {
    const auto count = static_cast<double>(series.size() - at);
    const double step = series[at] - mean;
    mean += step / count;
    squares += step * (series[at] - mean);
    if (at <= latest && squares / (count * count) <= min_error) {
      min_error = squares / (count * count);
      best = {at, mean, squares / count};
    }
  }
  return best;
}

/// Whether the values before the cut differ from the values after it by more than fluctuations
/// would, either singly or in their mean.
bool differs_before(std::span<const double> series, const Truncation& cut) {
  if (cut.at == 0) {
    return false;
  }
  const std::span<const double> head = series.first(cut.at);
  const std::span<const double> tail = series.subspan(cut.at);
  const auto tail_count = static_cast<double>(tail.size());
  const double tau = std::fmax(estimate(tail).tau, 0.5);
  // The threshold grows for a short tail: the cut favours a quiet tail, and a few independent
  // values understate the scatter.
  const double deviations = kFarDeviations * (1 + 12 * tau / tail_count);
  const double scatter = std::sqrt(cut.variance);
  const auto head_count = static_cast<double>(head.size());
  const double head_mean = std::accumulate(head.begin(), head.end(), 0.0) / head_count;
  return std::abs(head_mean - cut.mean) >
             deviations * scatter * std::sqrt(2 * tau * (1 / head_count + 1 / tail_count)) ||
         std::ranges::any_of(
             head, [&](double value) { return std::abs(value - cut.mean) > deviations * scatter; });
}

/// Returns the least-squares slope of the series, in units of its error. The error allows for the
/// autocorrelation of the residuals.
double trend(std::span<const double> series) {
  const auto count = static_cast<double>(series.size());
  const double mean = std::accumulate(series.begin(), series.end(), 0.0) / count;
  const auto from_middle = [&](std::size_t i) { return static_cast<double>(i) - (count - 1) / 2; };
  const double spread = count * (count * count - 1) / 12;
  double slope = 0;
  for (std::size_t i = 0; i < series.size(); ++i) {
    slope += from_middle(i) * (series[i] - mean) / spread;
  }
  std::vector<double> residuals(series.size());
  for (std::size_t i = 0; i < series.size(); ++i) {
    residuals[i] = series[i] - mean - slope * from_middle(i);
  }
  // The residuals' error is NaN if the line fits exactly, and `fmax` turns that into 0.
  const double error = std::fmax(estimate(residuals).error, 0) * std::sqrt(count / spread);
  return slope == 0 ? 0 : slope / error;
}

/// Whether the first values are strictly monotonic, which happens by chance in one of 20,000
/// independent series. This test finds a smooth relaxation in a series that is too short for the
/// other tests.
bool starts_monotonic(std::span<const double> series) {
  const std::span<const double> start = series.first(kMinSamplesToShowDrift);
  return std::ranges::adjacent_find(start, std::less_equal()) == start.end() ||
         std::ranges::adjacent_find(start, std::greater_equal()) == start.end();
}

}  // namespace

Thermalisation thermalisation(std::span<const double> series) {
  const std::size_t count = series.size();
  if (count < kMinSamplesToShowDrift) {
    return {};
  }
  const Truncation cut = mser_cut(series, count / 2);
  if (!differs_before(series, cut) && std::abs(trend(series)) < kCertainTrend &&
      !starts_monotonic(series)) {
    return {};
  }
  // At the cut, the drift has only sunk to the noise of a single value, which exceeds the error of
  // the mean. A slower mode may also be left, which would drift in the same direction. So more
  // values are discarded, until the rest shows no such trend.
  const double direction = cut.mean > series.front() ? 1 : -1;
  const std::size_t min_left = std::max(count / 4, kMinSamplesToShowDrift / 2);
  for (std::size_t discard = cut.at + std::min(cut.at, (count - cut.at) / 3);
       cut.at < count / 2 && count - discard >= min_left; discard += (count - discard + 2) / 3) {
    if (direction * trend(series.subspan(discard)) < kSuspectTrend) {
      return {discard};
    }
  }
  return {count, false};
}

}  // namespace lockstep::stats
