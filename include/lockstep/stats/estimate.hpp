/// The mean of a Markov chain's measurements, with an error that allows for autocorrelation.
#pragma once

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
};

/// Estimates a series' mean and error by Wolff's Gamma method with automatic windowing
/// (hep-lat/0306017).
Estimate estimate(std::span<const double> series);

/// A smooth function of the means of several series.
using Derived = std::function<double(std::span<const double> means)>;

/// Estimates a function of several means. `measurements` holds `width` consecutive numbers for each
/// measurement. The error comes from the Gamma method, applied to the jackknife's pseudo-values.
/// Two or three measurements are taken as independent, and give no tau.
Estimate estimate(std::span<const double> measurements, std::size_t width, const Derived& derived);

}  // namespace lockstep::stats
