/// The mean of a Markov chain's measurements, with an error that allows for autocorrelation.
#pragma once

#include <cstddef>
#include <functional>
#include <limits>
#include <span>

namespace lockstep::stats {

/// A mean with its standard error. A member is NaN where the series can't determine it: the mean of
/// an empty series, or the error of a constant series or of fewer than four values.
struct Estimate {
  double mean = std::numeric_limits<double>::quiet_NaN();
  double error = std::numeric_limits<double>::quiet_NaN();
  /// The integrated autocorrelation time, in measurements. It is 0.5 for independent measurements,
  /// and never less.
  double tau = std::numeric_limits<double>::quiet_NaN();
  double tau_error = std::numeric_limits<double>::quiet_NaN();
  /// Whether the series is long enough, at 50 tau, for its error to be trusted.
  bool reliable = false;
  /// For several replicas, Wolff's Q: the probability that their means would differ as much as they
  /// do, if all sampled one distribution. It is uniform on (0, 1) when they do.
  double agreement = std::numeric_limits<double>::quiet_NaN();
};

/// The number of measurements in each of several independent chains, or replicas, that lie end to
/// end in one series. No lengths mean a single chain.
using Lengths = std::span<const std::size_t>;

/// Whether an estimate's replicas differ by more than chance would give once in a thousand times.
inline bool replicas_disagree(const Estimate& estimate) { return estimate.agreement < 1e-3; }

/// Estimates a series' mean and error by Wolff's Gamma method with automatic windowing
/// (hep-lat/0306017). Replicas share one mean and one autocorrelation function, to which only
/// pairs within a replica contribute.
Estimate estimate(std::span<const double> series, Lengths replicas = {});

/// A smooth function of the means of several series.
using Derived = std::function<double(std::span<const double> means)>;

/// Estimates a function of several means. `measurements` holds `width` consecutive numbers for each
/// measurement. The error comes from the Gamma method, applied to the jackknife's pseudo-values.
/// Two or three measurements are taken as independent, and give no tau.
Estimate estimate(std::span<const double> measurements, std::size_t width, const Derived& derived,
                  Lengths replicas = {});

}  // namespace lockstep::stats
