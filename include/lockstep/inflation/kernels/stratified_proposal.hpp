/// Importance sampling of one step toward a first passage.
///
/// The step's noise is restricted to eight stratified values: a lattice with a random offset,
/// mapped onto the real line, so that a sum over the values estimates an integral without bias. The
/// proposal picks one value, and whether the run survives or is absorbed, in proportion to the
/// probability times the importance function at the end point. This comes close to the
/// zero-variance kernel even next to a barrier, where no shifted Gaussian does. The importance
/// function affects only the variance: any table gives unbiased estimates.
#pragma once

#include <algorithm>
#include <numbers>

#include "lockstep/inflation/kernels/branchless.hpp"
#include "lockstep/inflation/kernels/brownian_bridge.hpp"
#include "lockstep/inflation/kernels/passage_batch.hpp"

namespace lockstep::inflation::detail {

inline constexpr int kStrata = 8;

/// One of the stratified values of a standard normal number.
template <class Real>
struct StratumPoint {
  Real xi;
  /// The quadrature weight. The value's probability is this times exp(-xi^2 / 2).
  Real measure;
};

/// The lattice points t, in (-1, 1), are mapped to xi = t (kMapSlope + kMapPole / (1 - t^2)).
inline constexpr double kMapSlope = 5.2;
inline constexpr double kMapPole = 0.25;

/// The point in stratum `index`, for an `offset` that is uniform in (0, 1).
template <class Real>
LOCKSTEP_HD StratumPoint<Real> stratum_point(int index, Real offset) {
  constexpr auto kSlope = static_cast<Real>(kMapSlope);
  constexpr auto kPole = static_cast<Real>(kMapPole);
  constexpr Real kSpacing = Real{2} / kStrata;
  constexpr Real kMeasure =
      kSpacing * std::numbers::inv_sqrtpi_v<Real> / std::numbers::sqrt2_v<Real>;
  const Real t = std::fma(static_cast<Real>(index) + offset, kSpacing, Real{-1});
  const Real pole = math::fast::reciprocal((1 - t) * (1 + t));
  return {t * std::fma(kPole, pole, kSlope),
          kMeasure * std::fma(kPole * pole * pole, std::fma(t, t, Real{1}), kSlope)};
}

/// The inverse of `stratum_point`: the index plus the offset at which the value is `xi`. The
/// magnitude of `xi` must be under 6.8.
LOCKSTEP_HD float stratum_coordinate(float xi) {
  constexpr auto kSum = static_cast<float>(kMapSlope + kMapPole);
  constexpr auto kCube = static_cast<float>(kMapSlope);
  // Newton's method solves the cubic (1 - t^2) (xi(t) - xi) = 0, starting below its root.
  const float magnitude = std::abs(xi);
  float t = magnitude / (kSum + 2);
  LOCKSTEP_UNROLL
  for (int i = 0; i < 6; ++i) {
    t -= std::fma(std::fma(std::fma(-kCube, t, magnitude), t, kSum), t, -magnitude) *
         math::fast::reciprocal(std::fma(std::fma(-3 * kCube, t, 2 * magnitude), t, kSum));
  }
  return (std::copysign(t, xi) + 1) * (kStrata / 2.0F);
}

/// The importance-sampling proposal for one step, over the stratified noise values. A weight is the
/// probability times the importance function, scaled by 2^-log2_scale.
struct StratifiedProposal {
  using Lanes = std::array<float, kStrata>;
  Lanes survival_weight;
  Lanes absorption_weight{};
  float log2_scale = 0;

  /// `offset` places the lattice, and the standard exponential number samples any reflection.
  template <int N>
  LOCKSTEP_HD StratifiedProposal(const ImportanceView& importance, std::uint64_t step, double dt,
                                 const Transition<N>& transition, const BarrierDistances& distances,
                                 float offset, float exponential) {
    const Increment& increment = transition.increment;
    Lanes measures;
    Lanes log2_densities;
    Lanes displacements;
    const auto skew = static_cast<float>(increment.skew);
    LOCKSTEP_LANES
    for (int j = 0; j < kStrata; ++j) {
      const auto [xi, measure] = stratum_point(j, offset);
      measures[j] = measure;
      log2_densities[j] = -kLog2E / 2 * xi * xi;
      displacements[j] = std::fma(skew, std::fma(xi, xi, -1.0F), xi);
    }
    if (distances.reflector.is_near()) {
      reflect(distances.reflector, exponential, displacements);
    }
    const ReactionCoordinate& coordinate = importance.coordinates[step];
    const float* row = importance.log2_values + step * kImportanceNodes;
    const auto centre = static_cast<float>(
        (coordinate.project(increment.mean, transition.mean) - coordinate.origin) *
        coordinate.scale);
    const auto sigma = static_cast<float>(coordinate.project(increment.sigma, transition.coupling) *
                                          coordinate.scale);
    LOCKSTEP_LANES
    for (int j = 0; j < kStrata; ++j) {
      const float fraction = std::fma(sigma, displacements[j], centre);
      survival_weight[j] =
          log2_densities[j] + interpolate<kImportanceNodes>(
                                  row, (kImportanceNodes - 1) *
                                           math::fast::sqrt(math::clamp_from_zero(fraction, 1.0F)));
    }
    if (distances.absorber.is_near()) {
      const double start =
          (static_cast<double>(step) * dt - importance.first_time) * importance.time_scale;
      weigh_near_absorber(importance.log2_payoffs, start, dt * importance.time_scale,
                          distances.absorber, measures, log2_densities, displacements);
      return;
    }
    const float largest = log2_scale = max_of(survival_weight);
    LOCKSTEP_LANES
    for (int j = 0; j < kStrata; ++j) {
      survival_weight[j] = measures[j] * exp2_neg_or_zero(largest - survival_weight[j]);
    }
  }

  /// The sum of all weights, which estimates the expected importance after the step.
  [[nodiscard]] LOCKSTEP_HD double total() const {
    double sum = 0;
    LOCKSTEP_UNROLL
    for (int j = 0; j < kStrata; ++j) {
      sum += survival_weight[j] + absorption_weight[j];
    }
    return sum;
  }

  struct Choice {
    int index;
    bool is_absorbed;
  };

  /// Samples a stratum and an outcome in proportion to their weights.
  [[nodiscard]] LOCKSTEP_HD Choice choose(double uniform) const {
    double remaining = uniform * total();
    Choice choice{};
    LOCKSTEP_UNROLL
    for (int j = 0; j < kStrata; ++j) {
      const bool is_reached = remaining > 0;
      choice.index = is_reached ? j : choice.index;
      choice.is_absorbed = is_reached ? remaining <= absorption_weight[j] || survival_weight[j] == 0
                                      : choice.is_absorbed;
      remaining -= survival_weight[j] + absorption_weight[j];
    }
    return choice;
  }

  /// The probability that `choose` returns this choice.
  [[nodiscard]] LOCKSTEP_HD double probability(Choice choice) const {
    float weight = 0;
    LOCKSTEP_UNROLL
    for (int j = 0; j < kStrata; ++j) {
      const float either = choice.is_absorbed ? absorption_weight[j] : survival_weight[j];
      weight = j == choice.index ? either : weight;
    }
    return weight / total();
  }

 private:
  static constexpr float kLog2E = std::numbers::log2e_v<float>;

  LOCKSTEP_HD static void reflect(const BarrierDistance& reflector, float exponential,
                                  Lanes& displacements) {
    const auto inward = static_cast<float>(reflector.inward);
    const auto from = static_cast<float>(reflector.from);
    const auto mean = static_cast<float>(reflector.mean);
    LOCKSTEP_LANES
    for (int j = 0; j < kStrata; ++j) {
      displacements[j] +=
          inward * overshoot(from, std::fma(inward, displacements[j], mean), exponential);
    }
  }

  LOCKSTEP_HD static float max_of(const Lanes& values) {
    float largest = -std::numeric_limits<float>::max();
    LOCKSTEP_UNROLL
    for (const float value : values) {
      largest = value > largest ? value : largest;
    }
    return largest;
  }

  /// Divides each stratum's weight between survival and absorption, by the Brownian bridge's
  /// hitting probability. `start` and `length` are those of the step, in units of the payoff's
  /// nodes.
  LOCKSTEP_HD void weigh_near_absorber(const float* log2_payoffs, double start, double length,
                                       const BarrierDistance& absorber, const Lanes& measures,
                                       const Lanes& log2_densities, const Lanes& displacements) {
    // The `linear_crossing_time` is computed as a change from that of the mean end point, because a
    // step's drift may be a billion times its sigma.
    const double span = absorber.from + std::abs(absorber.mean);
    const auto mean_time = static_cast<float>(start + length * absorber.from / span);
    const auto time_slope = static_cast<float>(length * absorber.from / span);
    const auto mean_span = static_cast<float>(span);
    const auto inward = static_cast<float>(absorber.inward);
    const auto mean = static_cast<float>(std::clamp(absorber.mean, -64.0, 64.0));
    const auto steepness = static_cast<float>(2 * kLog2E * absorber.from);
    Lanes neg_log2_hit;
    Lanes larger;
    LOCKSTEP_LANES
    for (int j = 0; j < kStrata; ++j) {
      const float distance = std::fma(inward, displacements[j], mean);
      const float excess = std::abs(distance) - std::abs(mean);
      const float hit_time =
          std::fma(-time_slope * excess, math::fast::reciprocal(mean_span + excess), mean_time);
      neg_log2_hit[j] = steepness * math::clamp_from_zero(distance, 1e9F);
      absorption_weight[j] =
          log2_densities[j] + interpolate<kPayoffNodes>(log2_payoffs, hit_time) - neg_log2_hit[j];
    }
    LOCKSTEP_LANES
    for (int j = 0; j < kStrata; ++j) {
      survival_weight[j] = neg_log2_hit[j] > 0 ? survival_weight[j] : kAbsorbed<float>;
      larger[j] =
          survival_weight[j] > absorption_weight[j] ? survival_weight[j] : absorption_weight[j];
    }
    const float largest = log2_scale = max_of(larger);
    LOCKSTEP_LANES
    for (int j = 0; j < kStrata; ++j) {
      // The lower bound x / (1 + x) on 1 - exp(-x) takes over where the difference would cancel.
      const float bound = neg_log2_hit[j] * math::fast::reciprocal(kLog2E + neg_log2_hit[j]);
      const float no_hit = 1 - exp2_neg_or_zero(neg_log2_hit[j]);
      survival_weight[j] = measures[j] * (no_hit > bound ? no_hit : bound) *
                           exp2_neg_or_zero(largest - survival_weight[j]);
      absorption_weight[j] = measures[j] * exp2_neg_or_zero(largest - absorption_weight[j]);
    }
  }
};

}  // namespace lockstep::inflation::detail
