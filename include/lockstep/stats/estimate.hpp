/// The mean of a Markov chain's measurements, with an error that allows for autocorrelation.
#pragma once

#include <functional>
#include <limits>
#include <span>

namespace lockstep::stats {

/// NaN stands for what the series can't give: any mean of none, any error of fewer than four
/// values or of a constant.
struct Estimate {
  double mean = std::numeric_limits<double>::quiet_NaN();
  double error = std::numeric_limits<double>::quiet_NaN();
  /// The integrated autocorrelation time, in measurements: 0.5 for independent ones, and no less.
  double tau = std::numeric_limits<double>::quiet_NaN();
  double tau_error = std::numeric_limits<double>::quiet_NaN();
  /// Whether the series is long enough, at 50 tau, for its error to be trusted.
  bool reliable = false;
};

/// Wolff's Gamma method with automatic windowing (hep-lat/0306017).
Estimate estimate(std::span<const double> series);

/// A smooth function of the means of several series.
using Derived = std::function<double(std::span<const double> means)>;

/// `measurements` holds `width` numbers for each. The error is the Gamma method's, of the
/// jackknife's pseudo-values. Two or three measurements are taken as independent, and give no tau.
Estimate estimate(std::span<const double> measurements, std::size_t width, const Derived& derived);

}  // namespace lockstep::stats
