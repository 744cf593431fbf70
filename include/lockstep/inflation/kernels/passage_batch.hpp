/// The arguments of one launch of a first passage's kernel, and the outcomes that it writes.
#pragma once

#include "lockstep/inflation/kernels/platen_step.hpp"
#include "lockstep/inflation/kernels/sample_range.hpp"
#include "lockstep/random/stream.hpp"

namespace lockstep::inflation::detail {

/// The sizes of the importance function's table for one step, and of the payoff's table.
inline constexpr int kImportanceNodes = 256;
inline constexpr int kPayoffNodes = 1024;

/// The one number on which the importance function depends at a step: u = x[0] + the sum of
/// direction[c] x[c] over the other components. The nodes of the step's table are densest near the
/// absorbing barrier: node i lies at u = origin + (i / (nodes - 1))^2 / scale.
struct ReactionCoordinate {
  double origin;
  double scale;
  std::array<double, kMaxComponents> direction;

  /// The value of u for a first component and the other components, whose entry 0 is ignored.
  template <std::size_t N>
  [[nodiscard]] LOCKSTEP_HD double project(double first,
                                           const std::array<double, N>& others) const {
    LOCKSTEP_UNROLL
    for (std::size_t c = 1; c < N; ++c) {
      first = std::fma(direction[c], others[c], first);
    }
    return first;
  }
};

/// The tables of the importance function, as a kernel reads them. The payoff is the importance of
/// being absorbed at a given time, and the importance of a state is its expected payoff.
struct ImportanceView {
  /// One reaction coordinate for each step.
  const ReactionCoordinate* coordinates;
  /// Row n holds log2 of the importance function at the end of step n.
  const float* log2_values;
  /// log2 of the payoff, on a uniform grid of times.
  const float* log2_payoffs;
  double first_time;    ///< The time of the payoff's first node.
  double time_scale;    ///< The payoff's nodes per unit of time.
  std::uint64_t steps;  ///< The number of steps that are importance sampled.
};

/// The fraction of runs that are not steered. This defensive mixture keeps the bulk of the
/// distribution well sampled, and every weight under 3, however poor the importance function is.
inline constexpr double kDefensiveFraction = 1.0 / 3;

/// How a run ended. The e-folds are NaN if its state stopped being finite.
struct PassageOutcome {
  double efolds;
  /// The path's probability under the proposal, over its probability under the model.
  double proposal_ratio;
  bool is_capped;

  /// The likelihood ratio of the model to the mixture of steered and unsteered runs.
  [[nodiscard]] LOCKSTEP_HD double weight() const {
    return 1 / (1 + (1 - kDefensiveFraction) * (proposal_ratio - 1));
  }
};

/// A range of steps, taken by the runs of a batch that haven't ended. Compacting the runs between
/// segments keeps a warp nearly full, and its lanes on one row of the importance function.
struct Segment {
  std::uint64_t first_step;
  std::uint64_t end_step;
  std::int64_t count;
  /// The runs' indices in the batch, in any order. The first segment doesn't read them.
  const std::uint32_t* runs;
  /// The output: the runs that survive the segment, and their number.
  std::uint32_t* next_runs;
  std::uint32_t* next_count;
};

/// The arguments of one launch of runs.
struct PassageBatch {
  random::Stream stream;
  StepScheme scheme;
  ImportanceView importance;
  SampleRange range;
  Segment segment;
  /// The runs' states between segments. Their proposal ratios are kept in `outcomes`.
  double* states;
  PassageOutcome* outcomes;
};

/// The branches that start from each point of a trunk. Each of the two noises A and B serves until
/// the next point, and each serves from there on.
enum Branch : std::uint8_t { kAA, kBB, kAB, kBA, kBranches };

/// The arguments of one launch for a power spectrum. A trunk is a run from the start. It has a
/// point at each whole number of bands before its end, from which branches run to the end.
struct BranchBatch {
  random::Stream stream;
  StepScheme scheme;
  SampleRange range;  ///< The trunks.
  std::int64_t bands;
  std::int64_t band_steps;
  std::uint64_t max_steps;
  /// The first launch finds the trunks' points, and the second follows the branches.
  bool follows_branches;
  /// The step and the state of each band's point, for each trunk. A trunk that doesn't end has
  /// the step -1.
  std::int64_t* point_steps;
  double* points;
  /// The e-folds of each band's branches, for each trunk. They are infinite for a branch that is
  /// capped, and NaN if its state stopped being finite.
  double* efolds;

  [[nodiscard]] LOCKSTEP_HD std::int64_t count() const {
    return range.count * (follows_branches ? bands * kBranches : 1);
  }
};

}  // namespace lockstep::inflation::detail
