/// The Gaussian, cut off at the wall, that a guided step is drawn from.
#pragma once

#include "inflation/value_function.hpp"
#include "lockstep/inflation/kernels/history.hpp"

namespace lockstep::inflation {

struct Proposal {
  Gaussian step;  ///< The unguided one.
  double wall;
  detail::Steer<double> steer;  ///< In that step's noise.

  /// The wall, in the proposal's standard deviations from its centre.
  [[nodiscard]] double least() const {
    return ((wall - step.mean) / step.spread - steer.shift) / steer.width;
  }
  [[nodiscard]] bool is_cut() const { return least() > detail::kFarWall; }

  /// Whether a run of the usual size would land on this part of the ideal kernel often enough.
  [[nodiscard]] bool reaches(const Piece& piece) const {
    constexpr double kLargestLogRatio = 8;
    const double spread = step.spread * steer.width;
    const double z = (piece.mean - step.mean) / spread - steer.shift / steer.width;
    const double shape =
        is_cut() ? detail::log_excess_density(least(), (piece.mean - wall) / spread) : -z * z / 2;
    return piece.log_density + std::log(std::sqrt(2 * std::numbers::pi) * spread) - shape <
           kLargestLogRatio;
  }
};

/// Away from the wall, it has the ideal kernel's mean and variance. Against it, the slope of its
/// log is the least-squares line through the kernel's. The two rules agree where both apply.
inline Proposal fit_proposal(Gaussian step, double wall, std::span<const Piece> kernel) {
  // Any narrower, and the likelihood ratio's variance may be infinite.
  constexpr double kNarrowest = std::numbers::sqrt2 / 2;
  constexpr double kWidestAtWall = 1.2;
  double mean = 0;
  double slope = 0;
  for (const Piece& piece : kernel) {
    mean += piece.chance * (piece.mean - step.mean);
    slope += piece.chance * piece.slope;
  }
  double variance = 0;
  double covariance = 0;
  for (const Piece& piece : kernel) {
    const double gap = piece.mean - step.mean - mean;
    variance += piece.chance * (gap * gap + piece.variance);
    covariance += piece.chance * ((piece.slope - slope) * gap + piece.curvature * piece.variance);
  }
  const double shift = mean / step.spread;
  const double width = std::sqrt(variance) / step.spread;
  if (width > 1 || step.mean + mean - wall > 4 * std::sqrt(variance)) {
    return {step, wall, {shift, std::max(width, kNarrowest)}};
  }
  const double precision =
      std::clamp(1 - covariance / (width * width), 1 / (kWidestAtWall * kWidestAtWall),
                 1 / (kNarrowest * kNarrowest));
  return {
      step, wall, {shift + (step.spread * slope - shift) / precision, 1 / std::sqrt(precision)}};
}

}  // namespace lockstep::inflation
