/// Importance sampling of one step toward a first passage.
///
/// The noise's eight candidates are a lattice with a random offset, mapped onto the whole line, so
/// sums over them estimate integrals without bias. One is picked, with its outcome, in proportion
/// to its probability times the worth of where it leads. That is nearly the ideal kernel, next to a
/// barrier too, where no shifted Gaussian is. The worths only steer: any table gives right answers.
#pragma once

#include <algorithm>

#include "lockstep/inflation/kernels/lanes.hpp"
#include "lockstep/inflation/kernels/move.hpp"

namespace lockstep::inflation::detail {

inline constexpr int kCandidates = 8;
inline constexpr int kWorthNodes = 256;
inline constexpr int kPayoffNodes = 1024;

template <class Real>
struct Candidate {
  Real xi;
  /// Its probability is this times exp(-xi^2 / 2).
  Real measure;
};

/// The lattice's points t, in (-1, 1), go to xi = t (slope + flare / (1 - t^2)).
inline constexpr double kSlope = 5.2;
inline constexpr double kFlare = 0.25;

/// `offset` is uniform in (0, 1).
template <class Real>
LOCKSTEP_HD Candidate<Real> candidate(int index, Real offset) {
  constexpr auto kOwnSlope = static_cast<Real>(kSlope);
  constexpr auto kOwnFlare = static_cast<Real>(kFlare);
  constexpr Real kSpacing = Real{2} / kCandidates;
  constexpr Real kMeasure =
      kSpacing * std::numbers::inv_sqrtpi_v<Real> / std::numbers::sqrt2_v<Real>;
  const Real t = std::fma(static_cast<Real>(index) + offset, kSpacing, Real{-1});
  const Real pole = math::fast::reciprocal((1 - t) * (1 + t));
  return {t * std::fma(kOwnFlare, pole, kOwnSlope),
          kMeasure * std::fma(kOwnFlare * pole * pole, std::fma(t, t, Real{1}), kOwnSlope)};
}

/// The index plus the offset of the candidate at xi, which is within 6.8 of zero.
LOCKSTEP_HD float place_of_candidate(float xi) {
  constexpr auto kSum = static_cast<float>(kSlope + kFlare);
  constexpr auto kCube = static_cast<float>(kSlope);
  // Newton's method on the cubic (1 - t^2) (xi(t) - xi), from below its root.
  const float size = std::abs(xi);
  float t = size / (kSum + 2);
  LOCKSTEP_UNROLL
  for (int i = 0; i < 6; ++i) {
    t -= std::fma(std::fma(std::fma(-kCube, t, size), t, kSum), t, -size) *
         math::fast::reciprocal(std::fma(std::fma(-3 * kCube, t, 2 * size), t, kSum));
  }
  return (std::copysign(t, xi) + 1) * (kCandidates / 2.0F);
}

/// A row's worths are a function of one number, u = x[0] + the sum of lean[c] x[c] over the other
/// components. Node i lies at u = origin + (i / (nodes - 1))^2 / scale: closer together toward the
/// exit.
struct Window {
  double origin;
  double scale;
  std::array<double, kMaxComponents> lean;

  template <std::size_t N>
  [[nodiscard]] LOCKSTEP_HD double along(double first, const std::array<double, N>& others) const {
    LOCKSTEP_UNROLL
    for (std::size_t c = 1; c < N; ++c) {
      first = std::fma(lean[c], others[c], first);
    }
    return first;
  }
};

/// Tables of log2 worths: the payoff of ending at a time, and its expectation at each step.
struct Outlook {
  const Window* windows;
  const float* worths;  ///< Row n is for the end of step n.
  const float* payoffs;
  double first_time;  ///< Of the payoffs' first node, and nodes for each unit from there.
  double time_scale;
  std::uint64_t steps;  ///< Later ones aren't steered.
};

/// Each candidate's probability times worth, for going on and for ending, over 2^`top`.
struct Fan {
  using Lanes = std::array<float, kCandidates>;
  Lanes going;
  Lanes ending{};
  float top = 0;

  template <int N>
  LOCKSTEP_HD Fan(const Outlook& outlook, std::uint64_t step, double dt, const Move<N>& move,
                  const Gates& gates, float offset, float exponential) {
    const Leap& leap = move.leap;
    Lanes measures;
    Lanes priors;
    Lanes shifts;
    const auto skew = static_cast<float>(leap.skew);
    LOCKSTEP_LANES
    for (int j = 0; j < kCandidates; ++j) {
      const auto [xi, measure] = candidate(j, offset);
      measures[j] = measure;
      priors[j] = -kBits / 2 * xi * xi;
      shifts[j] = std::fma(skew, std::fma(xi, xi, -1.0F), xi);
    }
    if (gates.mirror.is_near()) {
      reflect(gates.mirror, exponential, shifts);
    }
    const Window& window = outlook.windows[step];
    const float* row = outlook.worths + step * kWorthNodes;
    const auto centre =
        static_cast<float>((window.along(leap.mean, move.mean) - window.origin) * window.scale);
    const auto stretch =
        static_cast<float>(window.along(leap.spread, move.coupling) * window.scale);
    LOCKSTEP_LANES
    for (int j = 0; j < kCandidates; ++j) {
      const float part = std::fma(stretch, shifts[j], centre);
      going[j] = priors[j] +
                 interpolate<kWorthNodes>(
                     row, (kWorthNodes - 1) * math::fast::sqrt(math::clamp_from_zero(part, 1.0F)));
    }
    if (gates.exit.is_near()) {
      const double now = (static_cast<double>(step) * dt - outlook.first_time) * outlook.time_scale;
      share_with_exit(outlook.payoffs, now, dt * outlook.time_scale, gates.exit, measures, priors,
                      shifts);
      return;
    }
    const float highest = top = top_of(going);
    LOCKSTEP_LANES
    for (int j = 0; j < kCandidates; ++j) {
      going[j] = measures[j] * share_of(highest - going[j]);
    }
  }

  [[nodiscard]] LOCKSTEP_HD double total() const {
    double sum = 0;
    LOCKSTEP_UNROLL
    for (int j = 0; j < kCandidates; ++j) {
      sum += going[j] + ending[j];
    }
    return sum;
  }

  struct Choice {
    int index;
    bool ends;
  };

  [[nodiscard]] LOCKSTEP_HD Choice choose(double uniform) const {
    double left = uniform * total();
    Choice choice{};
    LOCKSTEP_UNROLL
    for (int j = 0; j < kCandidates; ++j) {
      const bool is_reached = left > 0;
      choice.index = is_reached ? j : choice.index;
      choice.ends = is_reached ? left <= ending[j] || going[j] == 0 : choice.ends;
      left -= going[j] + ending[j];
    }
    return choice;
  }

  /// The probability that `choose` gives this.
  [[nodiscard]] LOCKSTEP_HD double chance(Choice choice) const {
    float own = 0;
    LOCKSTEP_UNROLL
    for (int j = 0; j < kCandidates; ++j) {
      const float either = choice.ends ? ending[j] : going[j];
      own = j == choice.index ? either : own;
    }
    return own / total();
  }

 private:
  static constexpr float kBits = std::numbers::log2e_v<float>;

  LOCKSTEP_HD static void reflect(const Gate& mirror, float exponential, Lanes& shifts) {
    const auto inward = static_cast<float>(mirror.inward);
    const auto from = static_cast<float>(mirror.from);
    const auto mean = static_cast<float>(mirror.mean);
    LOCKSTEP_LANES
    for (int j = 0; j < kCandidates; ++j) {
      shifts[j] += inward * overshoot(from, std::fma(inward, shifts[j], mean), exponential);
    }
  }

  LOCKSTEP_HD static float top_of(const Lanes& bits) {
    float highest = -std::numeric_limits<float>::max();
    LOCKSTEP_UNROLL
    for (const float value : bits) {
      highest = value > highest ? value : highest;
    }
    return highest;
  }

  /// `now` and `length` are the step's start and length, in the payoffs' nodes.
  LOCKSTEP_HD void share_with_exit(const float* payoffs, double now, double length,
                                   const Gate& exit, const Lanes& measures, const Lanes& priors,
                                   const Lanes& shifts) {
    // `typical_crossing`, as a change from the mean's, since a drift may be a billion spreads long.
    const double way = exit.from + std::abs(exit.mean);
    const auto usual = static_cast<float>(now + length * exit.from / way);
    const auto lever = static_cast<float>(length * exit.from / way);
    const auto whole = static_cast<float>(way);
    const auto inward = static_cast<float>(exit.inward);
    const auto mean = static_cast<float>(std::clamp(exit.mean, -64.0, 64.0));
    const auto steepness = static_cast<float>(2 * kBits * exit.from);
    Lanes misses;
    Lanes bests;
    LOCKSTEP_LANES
    for (int j = 0; j < kCandidates; ++j) {
      const float gap = std::fma(inward, shifts[j], mean);
      const float further = std::abs(gap) - std::abs(mean);
      const float when = std::fma(-lever * further, math::fast::reciprocal(whole + further), usual);
      misses[j] = steepness * math::clamp_from_zero(gap, 1e9F);
      ending[j] = priors[j] + interpolate<kPayoffNodes>(payoffs, when) - misses[j];
    }
    LOCKSTEP_LANES
    for (int j = 0; j < kCandidates; ++j) {
      going[j] = misses[j] > 0 ? going[j] : kAbsorbed<float>;
      bests[j] = going[j] > ending[j] ? going[j] : ending[j];
    }
    const float highest = top = top_of(bests);
    LOCKSTEP_LANES
    for (int j = 0; j < kCandidates; ++j) {
      // The bound takes over where the difference would cancel.
      const float bound = misses[j] * math::fast::reciprocal(kBits + misses[j]);
      const float clears = 1 - share_of(misses[j]);
      going[j] = measures[j] * (clears > bound ? clears : bound) * share_of(highest - going[j]);
      ending[j] = measures[j] * share_of(highest - ending[j]);
    }
  }
};

}  // namespace lockstep::inflation::detail
