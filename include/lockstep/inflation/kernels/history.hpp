/// One history of an ensemble: its Euler step, its likelihood ratio and what it adds to a record.
#pragma once

#include "lockstep/inflation/kernels/deviation.hpp"
#include "lockstep/inflation/kernels/lanes.hpp"
#include "lockstep/inflation/kernels/truncated.hpp"
#include "lockstep/inflation/kernels/walk.hpp"
#include "lockstep/random/quick.hpp"

namespace lockstep::inflation::detail {

/// All three are deviations from the reference path's values.
template <class Real, int N>
struct History {
  std::array<Real, N> x;
  Real log_weight;
  Real ratio_bits;  ///< log2 of the likelihood ratio; -infinity once absorbed.
};

/// Four neighbouring histories share a block of the stream, for each step and noise.
template <class Real>
LOCKSTEP_HD std::array<Real, 4> noise_of(const Walk<Real>& walk, std::uint64_t quad, int step,
                                         int noise) {
  return random::four_normals<Real>(walk.stream.bits(
      {quad, static_cast<std::uint32_t>(step), static_cast<std::uint16_t>(noise)}));
}

/// Adds the weight's growth and the drift, and returns the noise's amplitudes.
template <class M, class Real>
LOCKSTEP_HD auto coast(const M& model, const Walk<Real>& walk, const Stage<Real>& stage,
                       History<Real, M::kComponents>& history) {
  State<M, Deviation<Real>> x;
  LOCKSTEP_UNROLL
  for (int c = 0; c < M::kComponents; ++c) {
    x[c] = {stage.reference[c], history.x[c]};
  }
  const Deviation<Real> rate = model.log_weight_rate(x);
  const bool is_absorbed = history.ratio_bits == kAbsorbed<Real>;
  history.log_weight = std::fma(walk.dt, is_absorbed ? -rate.base : rate.delta, history.log_weight);
  const auto drift = model.drift(x);
  LOCKSTEP_UNROLL
  for (int c = 0; c < M::kComponents; ++c) {
    history.x[c] = std::fma(walk.dt, drift[c].delta, history.x[c]);
  }
  return model.noise(x);
}

/// Only the lower barrier, unless `kBoth`.
template <bool kBoth, class Real, int N>
LOCKSTEP_HD void absorb(const Stage<Real>& stage, History<Real, N>& history) {
  const bool is_out = history.x[0] < stage.lower || (kBoth && history.x[0] > stage.upper);
  history.ratio_bits = is_out ? kAbsorbed<Real> : history.ratio_bits;
}

/// A plain step, but for the barriers.
template <class M, class Real>
LOCKSTEP_HD void plain_step(const M& model, const Walk<Real>& walk, const Stage<Real>& stage,
                            History<Real, M::kComponents>& history,
                            const std::array<Real, M::kNoises>& normals) {
  const auto noise = coast(model, walk, stage, history);
  LOCKSTEP_UNROLL
  for (int c = 0; c < M::kNoises; ++c) {
    history.x[c] = std::fma(walk.root_dt * noise[c].value(), normals[c], history.x[c]);
  }
}

/// Whether `absorb<false>` is all that follows a plain step.
LOCKSTEP_HD bool only_absorbs_below(const Barriers& barriers) {
  return !barriers.lower.reflects() && barriers.upper.kind == Barrier::Kind::none;
}

/// What follows it otherwise. A reflecting barrier is a mirror.
template <class Real, int N>
LOCKSTEP_HD void meet_barriers(const Barriers& barriers, const Stage<Real>& stage,
                               History<Real, N>& history) {
  Real& x = history.x[0];
  x = barriers.lower.reflects() && x < stage.lower ? 2 * stage.lower - x : x;
  x = barriers.upper.reflects() && x > stage.upper ? 2 * stage.upper - x : x;
  x = barriers.lower.reflects() && x < stage.lower ? stage.lower : x;
  absorb<true>(stage, history);
}

template <class Real>
LOCKSTEP_HD Steer<Real> steer_at(const Steer<Real>* row, Real place) {
  const auto [node, part] = locate<kSteerNodes>(place);
  return {std::fma(part, row[node + 1].shift - row[node].shift, row[node].shift),
          std::fma(part, row[node + 1].width - row[node].width, row[node].width)};
}

/// A step whose noise is the reference path's plus eta, with eta = shift + width z. The likelihood
/// ratio is the standard normal density of that noise over the density that eta was drawn from.
/// Without `kAnyStride`, the step must be a free one, and has no branch.
template <bool kAnyStride, class M, class Real>
LOCKSTEP_HD void guided_step(const M& model, const Walk<Real>& walk, const Stage<Real>& stage,
                             History<Real, 1>& history, Real z, const random::Counter& own) {
  constexpr Real kBits = std::numbers::log2e_v<Real>;
  const Steer<Real> steer =
      steer_at(walk.table + own.step * kSteerNodes, (history.x[0] - stage.origin) * stage.scale);
  const Deviation<Real> noise = coast(model, walk, stage, history)[0];
  const Real spread = walk.root_dt * noise.value();
  const Real centre = std::fma(walk.root_dt * stage.pull, noise.delta, history.x[0]);

  Real eta = std::fma(steer.width, z, steer.shift);
  Real drawn_bits = std::fma(kBits / 2 * z, z, math::fast::log2(steer.width));
  history.x[0] = std::fma(spread, eta, centre);
  if (kAnyStride && stage.stride == Stride::pinned) {
    eta = -centre / spread;
    drawn_bits = math::fast::log2(noise.base / noise.value());
    history.x[0] = 0;
  } else if (kAnyStride && stage.stride == Stride::walled) {
    const double at_wall = (static_cast<double>(stage.lower) - centre) / spread;
    if (const double least = (at_wall - steer.shift) / steer.width;
        least > kFarWall && least < kHopelessWall) {
      const double excess = normal_excess(least, walk.stream, own);
      eta = static_cast<Real>(at_wall + steer.width * excess);
      drawn_bits = static_cast<Real>(-kBits * log_excess_density(least, excess)) +
                   math::fast::log2(steer.width);
      history.x[0] = stage.lower + static_cast<Real>(spread * steer.width * excess);
    }
  }
  history.ratio_bits += std::fma(-kBits * eta, std::fma(Real{0.5}, eta, stage.pull), drawn_bits);
  absorb<false>(stage, history);
}

/// log2 of the history's weight, over the reference path's.
template <class Real, int N>
LOCKSTEP_HD Real weight_bits(const Walk<Real>& walk, const History<Real, N>& history) {
  return std::fma(walk.bits_per_log, history.log_weight, history.ratio_bits);
}

/// Calls `add(sum, a, b)` to add a times b to each of a record's sums.
template <class Real, int N, class Add>
LOCKSTEP_HD void add_terms(const History<Real, N>& history, Real w, const Add& add) {
  constexpr Real kOne = 1;
  const bool is_absorbed = history.ratio_bits == kAbsorbed<Real>;
  add(kSurvivors, is_absorbed ? 0 : kOne, kOne);
  add(kWeight, w, kOne);
  add(kWeight2, w, w);
  add(kWeight4, w * w, w * w);
  LOCKSTEP_UNROLL
  for (int observable = 0; observable <= N; ++observable) {
    const int first = kCommonSums + observable * kMoments;
    const Real d = observable < N ? history.x[observable % N] : history.log_weight;
    const Real d2 = d * d;
    // Past a barrier the model may have made the state NaN, which no weight of zero would hide.
    const Real counted = is_absorbed && observable < N ? 0 : d;
    const Real wd = w * counted;
    const Real wd2 = wd * counted;
    add(first + kD, d, kOne);
    add(first + kD2, d2, kOne);
    add(first + kD3, d2, d);
    add(first + kD4, d2, d2);
    add(first + kWD, wd, kOne);
    add(first + kWD2, wd2, kOne);
    add(first + kW2D, wd, w);
    add(first + kW2D2, wd, wd);
    add(first + kW2D3, wd2, wd);
    add(first + kW2D4, wd2, wd2);
  }
}

}  // namespace lockstep::inflation::detail
