/// Wolff's Gamma method for the error of an autocorrelated mean, and the jackknife for functions of
/// means.

#include "lockstep/stats/estimate.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include "lockstep/error.hpp"
#include "lockstep/reduce/exact_sum.hpp"

namespace lockstep::stats {
namespace {

/// Wolff's S: the assumed ratio of the exponential to the integrated autocorrelation time.
constexpr double kWindowFactor = 1.5;
constexpr std::size_t kMinCountForError = 4;
constexpr double kReliableTaus = 50;

/// The mean product of the pairs at this lag that lie within one replica.
double autocovariance(std::span<const double> deviations, Lengths replicas, std::size_t lag) {
  double sum = 0;
  std::size_t pairs = 0;
  for (const std::size_t length : replicas) {
    if (length > lag) {
      const std::span later = deviations.subspan(lag, length - lag);
      sum = std::inner_product(later.begin(), later.end(), deviations.begin(), sum);
      pairs += length - lag;
    }
    deviations = deviations.subspan(length);
  }
  return sum / static_cast<double>(pairs);
}

/// Wolff's windowing criterion: whether a wider window would add more noise than it removes bias.
bool window_is_enough(double window, double tau_int, double count) {
  if (tau_int <= 0.5) {
    return true;
  }
  const double tau = kWindowFactor / std::log((2 * tau_int + 1) / (2 * tau_int - 1));
  return std::exp(-window / tau) < tau / std::sqrt(window * count);
}

struct WindowedSum {
  double variance;
  double summed;  ///< The autocovariance summed over lags -window to window.
  double window;
  bool is_complete;  ///< False if the replicas are too short for the window that is needed.
};

WindowedSum sum_autocovariance(std::span<const double> deviations, Lengths replicas) {
  const double variance = autocovariance(deviations, replicas, 0);
  double summed = variance;
  double window = 0;
  for (std::size_t lag = 1; lag <= std::ranges::max(replicas) / 2; ++lag) {
    summed += 2 * autocovariance(deviations, replicas, lag);
    window = static_cast<double>(lag);
    if (window_is_enough(window, summed / (2 * variance), static_cast<double>(deviations.size()))) {
      return {variance, std::max(summed, variance), window, true};
    }
  }
  return {variance, std::max(summed, variance), window, false};
}

/// The probability that chi-squared with this many degrees of freedom exceeds `chi2`, by the finite
/// sums of Abramowitz and Stegun, 26.4.4 and 26.4.5. The terms are kept as logarithms, since the
/// first may underflow where later ones count.
double chi_squared_tail(double chi2, std::size_t freedom) {
  const double x = chi2 / 2;
  if (!(x > 0)) {
    return 1;
  }
  const bool is_odd = freedom % 2 == 1;
  double power = is_odd ? 0.5 : 0;
  double tail = is_odd ? std::erfc(std::sqrt(x)) : 0;
  double log_term = power * std::log(x) - x - std::log(std::tgamma(power + 1));
  for (std::size_t i = 0; i < freedom / 2; ++i) {
    tail += std::exp(log_term);
    power += 1;
    log_term += std::log(x / power);
  }
  return std::min(tail, 1.0);
}

/// Subtracts each replica's mean from its deviations. Returns the sum of the squares of those
/// means, each times its replica's length.
double remove_scatter(std::span<double> deviations, Lengths replicas) {
  double scatter = 0;
  for (const std::size_t length : replicas) {
    const std::span own = deviations.first(length);
    const double mean = std::accumulate(own.begin(), own.end(), 0.0) / static_cast<double>(length);
    std::ranges::transform(own, own.begin(), [mean](double value) { return value - mean; });
    scatter += static_cast<double>(length) * mean * mean;
    deviations = deviations.subspan(length);
  }
  return scatter;
}

/// Wolff's Q. The error that it needs is here taken from the deviations about each replica's own
/// mean. Otherwise replicas that are stuck apart would inflate the error, and so seem to agree.
double agreement_of(double scatter, std::span<const double> own_deviations, Lengths replicas) {
  const auto count = static_cast<double>(own_deviations.size());
  const auto [variance, summed, window, is_complete] = sum_autocovariance(own_deviations, replicas);
  // Each replica's own mean takes away this share of the summed autocovariance.
  const double lost = (2 * window + 1) * static_cast<double>(replicas.size()) / count;
  constexpr double kMaxLost = 0.5;
  if (lost > kMaxLost) {
    return std::numeric_limits<double>::quiet_NaN();
  }
  return chi_squared_tail(scatter * (1 - lost) / summed, replicas.size() - 1);
}

/// The lengths of the replicas that have any measurement.
std::vector<std::size_t> nonempty(Lengths replicas, std::size_t count) {
  if (replicas.empty()) {
    return {count};
  }
  if (std::accumulate(replicas.begin(), replicas.end(), std::size_t{0}) != count) {
    throw Error("the replicas' lengths don't add up to the length of their series");
  }
  std::vector<std::size_t> lengths(replicas.begin(), replicas.end());
  std::erase(lengths, 0);
  return lengths;
}

}  // namespace

Estimate estimate(std::span<const double> series, Lengths replicas) {
  const std::vector<std::size_t> lengths = nonempty(replicas, series.size());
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
  auto [variance, summed, window, is_complete] = sum_autocovariance(deviations, lengths);

  // Using the sample's own mean lowers each autocovariance by summed / count.
  variance += summed / count;
  summed *= 1 + (2 * window + 1) / count;
  result.error = std::sqrt(summed / count);
  result.tau = summed / (2 * variance);
  result.tau_error = 2 * result.tau * std::sqrt(std::max(0.0, window + 0.5 - result.tau) / count);
  result.reliable = count >= kReliableTaus * result.tau;
  if (lengths.size() > 1) {
    const double scatter = remove_scatter(deviations, lengths);
    result.agreement = agreement_of(scatter, deviations, lengths);
    // Correlations that outlast a replica escape the window, but show in the scatter of the means.
    if (!is_complete || replicas_disagree(result)) {
      const auto others = static_cast<double>(lengths.size() - 1);
      result.error = std::max(result.error, std::sqrt(scatter / (others * count)));
      result.reliable = false;
    }
  }
  return result;
}

Estimate estimate(std::span<const double> measurements, std::size_t width, const Derived& derived,
                  Lengths replicas) {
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
  Estimate result = estimate(pseudo_values, replicas);
  if (count < kMinCountForError) {
    std::ranges::transform(pseudo_values, pseudo_values.begin(),
                           [&](double v) { return v - result.mean; });
    result.error = std::sqrt(autocovariance(pseudo_values, {&count, 1}, 0) / (n - 1));
  }
  result.mean = value;
  return result;
}

}  // namespace lockstep::stats
