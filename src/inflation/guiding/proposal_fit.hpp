/// Fits the proposal of a guided step, a Gaussian truncated at the absorbing barrier, to the
/// optimal transition kernel.
#pragma once

#include <algorithm>
#include <numbers>
#include <span>

#include "inflation/guiding/value_function.hpp"
#include "lockstep/inflation/kernels/history.hpp"

namespace lockstep::inflation {

/// The distribution from which a guided step's end point is drawn.
struct TruncatedProposal {
  Gaussian step;  ///< The distribution of the unguided step.
  double barrier;
  detail::NoiseProposal<double> noise;  ///< The proposal, in units of that step's noise.

  /// The barrier's position, in standard deviations of the proposal from its mean.
  [[nodiscard]] double limit() const {
    return ((barrier - step.mean) / step.sigma - noise.shift) / noise.width;
  }
  [[nodiscard]] bool is_truncated() const { return limit() > detail::kMinTruncation; }

  /// Whether a sample of the default size would reach this piece of the optimal kernel often
  /// enough.
  [[nodiscard]] bool covers(const KernelPiece& piece) const {
    constexpr double kMaxLogRatio = 8;
    const double sigma = step.sigma * noise.width;
    const double z = (piece.mean - step.mean) / sigma - noise.shift / noise.width;
    const double shape =
        is_truncated() ? detail::log_truncated_density(limit(), (piece.mean - barrier) / sigma)
                       : -z * z / 2;
    return piece.log_density + std::log(std::sqrt(2 * std::numbers::pi) * sigma) - shape <
           kMaxLogRatio;
  }
};

/// Away from the barrier, the proposal has the optimal kernel's mean and variance. Next to the
/// barrier, the derivative of its log-density is the least-squares line through that of the kernel.
/// The two rules agree where both apply.
inline TruncatedProposal fit_proposal(Gaussian step, double barrier,
                                      std::span<const KernelPiece> kernel) {
  // With a narrower proposal, the variance of the likelihood ratio may be infinite.
  constexpr double kMinWidth = std::numbers::sqrt2 / 2;
  constexpr double kMaxWidthAtBarrier = 1.2;
  double mean = 0;
  double slope = 0;
  for (const KernelPiece& piece : kernel) {
    mean += piece.probability * (piece.mean - step.mean);
    slope += piece.probability * piece.slope;
  }
  double variance = 0;
  double covariance = 0;
  for (const KernelPiece& piece : kernel) {
    const double offset = piece.mean - step.mean - mean;
    variance += piece.probability * (offset * offset + piece.variance);
    covariance +=
        piece.probability * ((piece.slope - slope) * offset + piece.curvature * piece.variance);
  }
  const double shift = mean / step.sigma;
  const double width = std::sqrt(variance) / step.sigma;
  if (width > 1 || step.mean + mean - barrier > 4 * std::sqrt(variance)) {
    return {step, barrier, {shift, std::max(width, kMinWidth)}};
  }
  const double precision =
      std::clamp(1 - covariance / (width * width), 1 / (kMaxWidthAtBarrier * kMaxWidthAtBarrier),
                 1 / (kMinWidth * kMinWidth));
  return {
      step, barrier, {shift + (step.sigma * slope - shift) / precision, 1 / std::sqrt(precision)}};
}

}  // namespace lockstep::inflation
