/// One history of an ensemble: its Euler-Maruyama step, its likelihood ratio, and its terms in a
/// record's sums.
#pragma once

#include <numbers>

#include "lockstep/inflation/kernels/branchless.hpp"
#include "lockstep/inflation/kernels/coefficients.hpp"
#include "lockstep/inflation/kernels/deviation.hpp"
#include "lockstep/inflation/kernels/ensemble_batch.hpp"
#include "lockstep/inflation/kernels/truncated_normal.hpp"
#include "lockstep/random/quick.hpp"

namespace lockstep::inflation::detail {

/// The state of a history. Every member is a deviation from the reference path's value.
template <class Real, int N>
struct History {
  std::array<Real, N> x;
  Real log_weight;
  /// log2 of the likelihood ratio, or -infinity once the history is absorbed.
  Real log2_ratio;
};

/// The normal numbers of a quad, which is four consecutive histories. A quad shares one block of
/// the random stream for each step and noise.
template <class Real>
LOCKSTEP_HD std::array<Real, 4> normals_of_quad(const EnsembleBatch<Real>& batch,
                                                std::uint64_t quad, int step, int noise) {
  return random::four_normals<Real>(batch.stream.bits(
      {quad, static_cast<std::uint32_t>(step), static_cast<std::uint16_t>(noise)}));
}

/// A history's state, as a model's formulas take it.
template <class Real, int N>
LOCKSTEP_HD std::array<Deviation<Real>, N> state_of(
    const std::array<Real, kMaxComponents>& reference, const History<Real, N>& history) {
  std::array<Deviation<Real>, N> x;
  LOCKSTEP_UNROLL
  for (int c = 0; c < N; ++c) {
    x[c] = {reference[c], history.x[c]};
  }
  return x;
}

/// Adds one step's drift and growth of the log-weight, and returns the noise amplitudes at the
/// step's start.
template <class M, class Real>
LOCKSTEP_HD auto apply_drift(const M& model, const EnsembleBatch<Real>& batch,
                             const PathStep<Real>& path_step,
                             History<Real, M::kComponents>& history) {
  const auto [drift, noise, rate] =
      weighted_coefficients(model, state_of(path_step.reference, history));
  const bool is_absorbed = history.log2_ratio == kAbsorbed<Real>;
  history.log_weight =
      std::fma(batch.dt, is_absorbed ? -rate.base : rate.delta, history.log_weight);
  LOCKSTEP_UNROLL
  for (int c = 0; c < M::kComponents; ++c) {
    history.x[c] = std::fma(batch.dt, drift[c].delta, history.x[c]);
  }
  return noise;
}

/// A model whose histories are absorbed on surfaces, where one of its `margins` falls below zero.
template <class M>
concept BoundedBySurfaces = M::kHasMargins;

/// Marks a history as absorbed if its step has ended past one of the model's surfaces.
template <class M, class Real>
LOCKSTEP_HD void absorb_at_surfaces(const M& model, const PathStep<Real>& path_step,
                                    History<Real, M::kComponents>& history) {
  const auto margins = model.margins(state_of(path_step.reference_after, history));
  const bool is_inside = margins[0].value() >= 0 && margins[1].value() >= 0;
  history.log2_ratio = is_inside ? history.log2_ratio : kAbsorbed<Real>;
}

/// Marks a history as absorbed if it lies past the lower barrier or, with `kBothBarriers`, past
/// either barrier.
template <bool kBothBarriers, class Real, int N>
LOCKSTEP_HD void absorb(const PathStep<Real>& path_step, History<Real, N>& history) {
  const bool is_out =
      history.x[0] < path_step.lower || (kBothBarriers && history.x[0] > path_step.upper);
  history.log2_ratio = is_out ? kAbsorbed<Real> : history.log2_ratio;
}

/// An Euler-Maruyama step without importance sampling. The caller applies the barriers.
template <class M, class Real>
LOCKSTEP_HD void plain_step(const M& model, const EnsembleBatch<Real>& batch,
                            const PathStep<Real>& path_step, History<Real, M::kComponents>& history,
                            const std::array<Real, M::kNoises>& normals) {
  const auto noise = apply_drift(model, batch, path_step, history);
  LOCKSTEP_UNROLL
  for (int c = 0; c < M::kNoises; ++c) {
    history.x[c] = std::fma(batch.sqrt_dt * noise[c].value(), normals[c], history.x[c]);
  }
}

/// Whether the only barrier, if any, is an absorbing one below, so that `absorb<false>` suffices.
LOCKSTEP_HD bool only_absorbs_below(const Barriers& barriers) {
  return !barriers.lower.reflects() && barriers.upper.kind == Barrier::Kind::none;
}

/// Applies any barriers after a plain step. A reflecting barrier mirrors the end point.
template <class Real, int N>
LOCKSTEP_HD void apply_barriers(const Barriers& barriers, const PathStep<Real>& path_step,
                                History<Real, N>& history) {
  Real& x = history.x[0];
  x = barriers.lower.reflects() && x < path_step.lower ? 2 * path_step.lower - x : x;
  x = barriers.upper.reflects() && x > path_step.upper ? 2 * path_step.upper - x : x;
  x = barriers.lower.reflects() && x < path_step.lower ? path_step.lower : x;
  absorb<true>(path_step, history);
}

/// Interpolates a row of proposals linearly, at a position in units of the node spacing.
template <class Real>
LOCKSTEP_HD NoiseProposal<Real> proposal_at(const NoiseProposal<Real>* row, Real position) {
  const auto [node, fraction] = locate<kProposalNodes>(position);
  return {std::fma(fraction, row[node + 1].shift - row[node].shift, row[node].shift),
          std::fma(fraction, row[node + 1].width - row[node].width, row[node].width)};
}

/// An importance-sampled step. Its noise is the reference path's plus eta = shift + width z, for a
/// standard normal z. The likelihood ratio is the standard normal density of that noise, over the
/// proposal's density of eta. Without `kAnyKind` the step must be of the kind `free`, and the code
/// has no branch.
template <bool kAnyKind, class M, class Real>
LOCKSTEP_HD void guided_step(const M& model, const EnsembleBatch<Real>& batch,
                             const PathStep<Real>& path_step, History<Real, 1>& history, Real z,
                             const random::Counter& counter) {
  constexpr Real kLog2E = std::numbers::log2e_v<Real>;
  const NoiseProposal<Real> proposal =
      proposal_at(batch.proposals + counter.step * kProposalNodes,
                  (history.x[0] - path_step.origin) * path_step.scale);
  const Deviation<Real> noise = apply_drift(model, batch, path_step, history)[0];
  const Real sigma = batch.sqrt_dt * noise.value();
  const Real mean = std::fma(batch.sqrt_dt * path_step.reference_noise, noise.delta, history.x[0]);

  Real eta = std::fma(proposal.width, z, proposal.shift);
  Real neg_log2_proposal = std::fma(kLog2E / 2 * z, z, math::fast::log2(proposal.width));
  history.x[0] = std::fma(sigma, eta, mean);
  if (kAnyKind && path_step.kind == StepKind::pinned) {
    eta = -mean / sigma;
    neg_log2_proposal = math::fast::log2(noise.base / noise.value());
    history.x[0] = 0;
  } else if (kAnyKind && path_step.kind == StepKind::truncated) {
    const double eta_at_barrier = (static_cast<double>(path_step.lower) - mean) / sigma;
    if (const double limit = (eta_at_barrier - proposal.shift) / proposal.width;
        limit > kMinTruncation && limit < kMaxTruncation) {
      const double excess = sample_truncated_excess(limit, batch.stream, counter);
      eta = static_cast<Real>(eta_at_barrier + proposal.width * excess);
      neg_log2_proposal = static_cast<Real>(-kLog2E * log_truncated_density(limit, excess)) +
                          math::fast::log2(proposal.width);
      history.x[0] = path_step.lower + static_cast<Real>(sigma * proposal.width * excess);
    }
  }
  history.log2_ratio += std::fma(-kLog2E * eta, std::fma(Real{0.5}, eta, path_step.reference_noise),
                                 neg_log2_proposal);
  absorb<true>(path_step, history);
}

/// An importance-sampled step of several components, whose noise is the reference path's plus
/// eta = gain d + factor z. The factor's determinant is the same for all histories, and so is part
/// of the reference path's likelihood ratio. The caller applies the barriers.
template <class M, class Real>
LOCKSTEP_HD void linear_guided_step(const M& model, const EnsembleBatch<Real>& batch,
                                    const PathStep<Real>& path_step,
                                    History<Real, M::kComponents>& history,
                                    const std::array<Real, M::kNoises>& z, std::int64_t step) {
  constexpr int kN = M::kComponents;
  const Real* reference_noise = batch.linear_proposals + step * linear_proposal_size(kN);
  const Real* gain = reference_noise + kN;
  const Real* factor = gain + kN * kN;
  const std::array<Real, kN> before = history.x;
  const auto noise = apply_drift(model, batch, path_step, history);
  Real log_ratio = 0;
  LOCKSTEP_UNROLL
  for (int k = 0; k < M::kNoises; ++k) {
    Real eta = 0;
    LOCKSTEP_UNROLL
    for (int c = 0; c < kN; ++c) {
      eta = std::fma(gain[k * kN + c], before[c], eta);
    }
    LOCKSTEP_UNROLL
    for (int j = 0; j < M::kNoises; ++j) {
      eta = std::fma(factor[k * kN + j], z[j], eta);
    }
    const Real kick = std::fma(reference_noise[k], noise[k].delta, noise[k].value() * eta);
    history.x[k] = std::fma(batch.sqrt_dt, kick, history.x[k]);
    log_ratio += std::fma(-eta, std::fma(Real{0.5}, eta, reference_noise[k]), z[k] * z[k] / 2);
  }
  // An absorbed history stays so, even if its state is no longer finite.
  const Real updated = std::fma(std::numbers::log2e_v<Real>, log_ratio, history.log2_ratio);
  history.log2_ratio = history.log2_ratio == kAbsorbed<Real> ? kAbsorbed<Real> : updated;
}

/// log2 of the history's weight times its likelihood ratio, relative to the reference path.
template <class Real, int N>
LOCKSTEP_HD Real log2_weight(const EnsembleBatch<Real>& batch, const History<Real, N>& history) {
  return std::fma(batch.log2_weight_factor, history.log_weight, history.log2_ratio);
}

/// Calls `add(sum, a, b)` for each of a record's sums, to which the history of weight `w`
/// contributes a times b.
template <class Real, int N, class Add>
LOCKSTEP_HD void add_moment_terms(const History<Real, N>& history, Real w, const Add& add) {
  constexpr Real kOne = 1;
  const bool is_absorbed = history.log2_ratio == kAbsorbed<Real>;
  add(kSurvivors, is_absorbed ? 0 : kOne, kOne);
  add(kWeight, w, kOne);
  add(kWeight2, w, w);
  add(kWeight4, w * w, w * w);
  LOCKSTEP_UNROLL
  for (int observable = 0; observable <= N; ++observable) {
    const int first = kCommonSums + observable * kMomentSums;
    const Real d = observable < N ? history.x[observable % N] : history.log_weight;
    const Real d2 = d * d;
    // Past a barrier the model may have made the state NaN, which a weight of zero wouldn't cancel.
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
