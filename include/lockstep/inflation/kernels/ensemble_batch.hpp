/// The arguments of one launch of an ensemble's kernel, and the layout of the sums that it writes.
#pragma once

#include "lockstep/inflation/kernels/sample_range.hpp"
#include "lockstep/inflation/model.hpp"
#include "lockstep/random/stream.hpp"

namespace lockstep::inflation::detail {

/// The first sums of a record, which is one recorded time: the number of surviving histories, and
/// the sums of the weight w, of w^2 and of w^4.
enum CommonSum : std::uint8_t { kSurvivors, kWeight, kWeight2, kWeight4, kCommonSums };

/// The sums that follow for each observable, named by their powers of w and of the observable's
/// deviation d from the reference path. The observables are the state's components and the
/// log-weight.
enum MomentSum : std::uint8_t {
  kD,
  kD2,
  kD3,
  kD4,
  kWD,
  kWD2,
  kW2D,
  kW2D2,
  kW2D3,
  kW2D4,
  kMomentSums
};

/// The number of sums in a record.
constexpr int sum_count(int components) { return kCommonSums + kMomentSums * (components + 1); }

/// The power of the weight w in a record's sum.
constexpr int weight_power(int sum) {
  if (sum < kCommonSums) {
    return sum == kWeight4 ? 4 : sum;
  }
  const int moment = (sum - kCommonSums) % kMomentSums;
  return (moment >= kWD ? 1 : 0) + (moment >= kW2D ? 1 : 0);
}

/// Weights are stored relative to a power of two. This is its exponent if no history survives.
inline constexpr float kMinExponent = -0x1p50F;

/// The number of histories in a chunk, which is summed in floating point in a fixed order. Every
/// chunk size divides 4096.
constexpr int chunk_size(int real_bytes, int components, bool is_guided) {
  return real_bytes == 4 && components == 1 && !is_guided ? 4096 : 1024;
}

/// The threads of the GPU's block that integrates a chunk.
inline constexpr int kChunkThreads = 256;

/// The number of nodes in a guide's table of proposals for one step.
inline constexpr int kProposalNodes = 128;

/// The Gaussian proposal for the noise of a guided step. Its mean is the reference path's noise
/// plus `shift`, and its standard deviation is `width`.
template <class Real>
struct NoiseProposal {
  Real shift;
  Real width;
};

/// The proposal for a step of several components is linear in the deviation d. Its noise is
/// u + gain d + factor z, for the reference path's noise u and standard normal numbers z. A step's
/// table holds u, and then both matrices by rows.
constexpr int linear_proposal_size(int components) { return components * (1 + 2 * components); }

enum class StepKind : std::uint8_t {
  free,       ///< The proposal is not truncated.
  truncated,  ///< The proposal may be truncated at the absorbing barrier.
  pinned      ///< The step ends on the reference path.
};

/// The data of one step that all histories share.
template <class Real>
struct alignas(16) PathStep {
  Real lower;  ///< The lower barrier, as a deviation at the step's end.
  Real upper;  ///< The upper barrier, likewise.
  int record;  ///< The index of the record after the step, or -1.
  StepKind kind;
  /// The reference path at the step's start.
  std::array<Real, kMaxComponents> reference;
  std::array<Real, kMaxComponents> reference_after;  ///< The path at the step's end.
  Real reference_noise;  ///< The normal number that moves the reference path in this step.
  Real origin;           ///< The deviation at the first node of the step's proposals.
  Real scale;            ///< The proposals' nodes per unit of deviation.
};

/// The arguments of one launch of an ensemble's histories.
template <class Real>
struct EnsembleBatch {
  random::Stream stream;
  const PathStep<Real>* path_steps;
  /// A row for each step. It is null unless the histories are guided, and have one component.
  const NoiseProposal<Real>* proposals;
  /// The same for guided histories of several components.
  const Real* linear_proposals;
  int steps;
  int records;
  Real dt;
  Real sqrt_dt;
  Real log2_weight_factor;  ///< This is log2(e), or 0 to leave the model's weight out.
  /// This is 0, or -infinity if the start is past an absorbing barrier.
  Real initial_log2_ratio;
  Barriers barriers;
  /// Whether each history is integrated twice, so that every record can use its final weight.
  bool needs_two_passes;
  SampleRange range;
  /// The output. For each chunk and record it holds the sums, and then the exponent of two that
  /// their weights are relative to.
  double* partials;

  [[nodiscard]] bool is_guided() const {
    return proposals != nullptr || linear_proposals != nullptr;
  }
};

}  // namespace lockstep::inflation::detail
