/// Wolff's Gamma method for the error of an autocorrelated mean, and the jackknife for functions of
/// means.

#include "lockstep/stats/estimate.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include "lockstep/reduce/exact_sum.hpp"

namespace lockstep::stats {
namespace {

/// Wolff's S: the assumed ratio of the exponential to the integrated autocorrelation time.
constexpr double kWindowFactor = 1.5;
constexpr std::size_t kMinCountForError = 4;
constexpr double kReliableTaus = 50;

double autocovariance(const std::vector<double>& deviations, std::size_t lag) {
  const auto later = deviations.begin() + static_cast<std::ptrdiff_t>(lag);
  return std::inner_product(later, deviations.end(), deviations.begin(), 0.0) /
         static_cast<double>(deviations.size() - lag);
}

/// Wolff's windowing criterion: whether a wider window would add more noise than it removes bias.
bool window_is_enough(double window, double tau_int, double count) {
  if (tau_int <= 0.5) {
    return true;
  }
  const double tau = kWindowFactor / std::log((2 * tau_int + 1) / (2 * tau_int - 1));
  return std::exp(-window / tau) < tau / std::sqrt(window * count);
}

}  // namespace

Estimate estimate(std::span<const double> series) {
  Estimate result;
  const auto count = static_cast<double>(series.size());
  reduce::ExactSum total;
  for (const double value : series) {
    total.add(value);
  }
  result.mean = total.value() / count;
  if (series.size() < kMinCountForError || !std::isfinite(result.mean)) {
    return result;
  }
  if (std::ranges::min(series) == std::ranges::max(series)) {
    return {.mean = series.front()};  // A constant series says nothing about its error.
  }

  std::vector<double> deviations(series.size());
  std::ranges::transform(series, deviations.begin(), [&](double v) { return v - result.mean; });
  double variance = autocovariance(deviations, 0);
  double summed = variance;  // The autocovariance summed over lags -window to window.
  double window = 0;
  for (std::size_t lag = 1; lag <= series.size() / 2; ++lag) {
    summed += 2 * autocovariance(deviations, lag);
    window = static_cast<double>(lag);
    if (window_is_enough(window, summed / (2 * variance), count)) {
      break;
    }
  }
  summed = std::max(summed, variance);

  // Using the sample's own mean lowers each autocovariance by summed / count.
  variance += summed / count;
  summed *= 1 + (2 * window + 1) / count;
  result.error = std::sqrt(summed / count);
  result.tau = summed / (2 * variance);
  result.tau_error = 2 * result.tau * std::sqrt(std::max(0.0, window + 0.5 - result.tau) / count);
  result.reliable = count >= kReliableTaus * result.tau;
  return result;
}

Estimate estimate(std::span<const double> measurements, std::size_t width, const Derived& derived) {
  const std::size_t count = measurements.size() / width;
  const auto n = static_cast<double>(count);
  if (count == 0) {
    return {};
  }
  std::vector<double> means(width);
  for (std::size_t i = 0; i < measurements.size(); ++i) {
    means[i % width] += measurements[i];
  }
  std::ranges::transform(means, means.begin(), [n](double sum) { return sum / n; });
  const double value = derived(means);
  if (count == 1) {
    return {.mean = value};
  }

  std::vector<double> pseudo_values(count);
  std::vector<double> others(width);
  for (std::size_t i = 0; i < count; ++i) {
    std::ranges::transform(means, measurements.subspan(i * width, width), others.begin(),
                           [n](double mean, double own) { return mean + (mean - own) / (n - 1); });
    pseudo_values[i] = (n - 1) * (value - derived(others));
  }
  Estimate result = estimate(pseudo_values);
  if (count < kMinCountForError) {
    std::ranges::transform(pseudo_values, pseudo_values.begin(),
                           [&](double v) { return v - result.mean; });
    result.error = std::sqrt(autocovariance(pseudo_values, 0) / (n - 1));
  }
  result.mean = value;
  return result;
}

}  // namespace lockstep::stats
