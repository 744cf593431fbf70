/// One step of a run toward a barrier on its first component, in double precision.
#pragma once

#include <limits>

#include "lockstep/exec/math.hpp"
#include "lockstep/inflation/kernels/passage_batch.hpp"
#include "lockstep/inflation/kernels/stratified_proposal.hpp"
#include "lockstep/random/quick.hpp"

namespace lockstep::inflation::detail {

/// The numbers of a step's draws from the stream. Each further noise takes the next number.
enum Draw : std::uint8_t { kIncrement, kMixture, kCrossing };

/// A step returns this if the run survives it, and otherwise the fraction of the step at which the
/// run is absorbed. That is NaN if the state has stopped being finite.
inline constexpr double kSurvives = -1;

/// A run's part in the importance sampling.
struct Steering {
  const ImportanceView& importance;
  bool is_steered;
  /// The path's probability under the proposal, over its probability under the model.
  double proposal_ratio;

  [[nodiscard]] LOCKSTEP_HD bool covers(std::uint64_t step) const {
    return step < importance.steps;
  }
};

/// Stands in for `Steering` in a kernel that has no importance sampling.
struct NoSteering {
  [[nodiscard]] LOCKSTEP_HD static bool covers(std::uint64_t /*step*/) { return false; }
};

/// The steered noise of one step, and whether the step ends the run.
class SteeredDraw {
 public:
  /// An unsteered run's noise is rounded to a stratum's point too, so that the proposal's
  /// probability of it is known. A point has 23 bits, which a float holds exactly.
  LOCKSTEP_HD SteeredDraw(bool is_steered, const std::array<std::uint32_t, 4>& words)
      : point_(is_steered
                   ? static_cast<int>(words[0] >> 12)
                   : static_cast<int>(kOffsets * stratum_coordinate(random::normals_of<float>(
                                                     words[0], words[1])[0]))),
        uniform_(random::uniform_of<double>(words[3])),
        is_steered_(is_steered) {}

  /// The offset of the lattice of strata, which the proposal needs.
  [[nodiscard]] LOCKSTEP_HD float offset() const {
    return (static_cast<float>(point_ % kOffsets) + 0.5F) / kOffsets;
  }

  /// Returns the step's normal number.
  LOCKSTEP_HD double choose(const StratifiedProposal& proposal) {
    choice_ =
        is_steered_ ? proposal.choose(uniform_) : StratifiedProposal::Choice{point_ / kOffsets};
    chosen_ = stratum_point<double>(choice_.index, offset());
    return chosen_.xi;
  }

  /// Returns whether the run is absorbed, given the model's probability of that, and updates the
  /// run's proposal ratio.
  LOCKSTEP_HD bool is_absorbed(const StratifiedProposal& proposal, double hit_probability,
                               double& proposal_ratio) const {
    const bool is_hit = is_steered_ ? choice_.is_absorbed : uniform_ < hit_probability;
    proposal_ratio *= proposal.probability({choice_.index, is_hit}) /
                      (chosen_.measure * math::exp(-chosen_.xi * chosen_.xi / 2) *
                       (is_hit ? hit_probability : 1 - hit_probability));
    return is_hit;
  }

 private:
  static constexpr int kOffsets = 1 << 20;

  int point_;
  double uniform_;
  bool is_steered_;
  StratifiedProposal::Choice choice_{};
  StratumPoint<double> chosen_{};
};

/// Samples the fraction of the step at which an absorbed run first touched the barrier.
LOCKSTEP_HD double crossing_fraction(const random::Stream& stream, random::Counter counter,
                                     double from, double distance) {
  counter.draw = kCrossing;
  const std::array<std::uint32_t, 4> words = random::four_words(stream.bits(counter));
  return sample_crossing_time(from, distance, random::normals_of<float>(words[0], words[1])[0],
                              random::uniform_of<double>(words[2]));
}

/// Takes a step by Platen's scheme. Only the first noise is importance sampled.
template <class M, class Batch, class Steer>
LOCKSTEP_HD double step_to_barrier(const M& model, const Batch& batch, State<M>& x,
                                   random::Counter counter, Steer& steering) {
  const auto transition = platen_transition<M::kComponents>(model, batch.scheme, x);
  const Increment& increment = transition.increment;
  if (!std::isfinite(increment.mean + increment.sigma)) {
    return std::numeric_limits<double>::quiet_NaN();
  }
  const BarrierDistances distances(batch.scheme.barriers, increment);
  const std::array<std::uint32_t, 4> words = random::four_words(batch.stream.bits(counter));
  const float exponential =
      distances.reflector.is_near() ? random::exponential_of<float>(words[2]) : 0;

  double xi = 0;
  Endpoint endpoint{};
  bool is_absorbed = false;
  if constexpr (std::is_same_v<Steer, Steering>) {
    if (steering.covers(counter.step)) {
      SteeredDraw draw(steering.is_steered, words);
      const StratifiedProposal proposal(steering.importance, counter.step, batch.scheme.dt,
                                        transition, distances, draw.offset(), exponential);
      xi = draw.choose(proposal);
      endpoint = endpoint_of(increment, distances, xi, exponential);
      is_absorbed = draw.is_absorbed(proposal, endpoint.hit_probability, steering.proposal_ratio);
    }
  }
  if (!steering.covers(counter.step)) {
    xi = random::normals_of<float>(words[0], words[1])[0];
    endpoint = endpoint_of(increment, distances, xi, exponential);
    is_absorbed = random::uniform_of<double>(words[3]) < endpoint.hit_probability;
  }

  if (is_absorbed) {
    return crossing_fraction(batch.stream, counter, distances.absorber.from, endpoint.distance);
  }
  x[0] = clamp_to_barriers(batch.scheme.barriers, endpoint.position);
  LOCKSTEP_UNROLL
  for (int c = 1; c < M::kComponents; ++c) {
    x[c] = std::fma(transition.coupling[c], xi, transition.mean[c]);
    if (c < M::kNoises) {
      counter.draw = static_cast<std::uint16_t>(kCrossing + c);
      x[c] += transition.own_sigma[c] * random::four_normals<float>(batch.stream.bits(counter))[0];
    }
  }
  return kSurvives;
}

}  // namespace lockstep::inflation::detail
