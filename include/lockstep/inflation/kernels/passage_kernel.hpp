/// The kernel that advances runs toward their first passage, in double precision.
///
/// Arithmetic bounds it: a thread keeps one run in registers, and reads only a row of the
/// importance function at each step.
#pragma once

#include "lockstep/exec/atomic.hpp"
#include "lockstep/exec/math.hpp"
#include "lockstep/inflation/kernels/launch.hpp"
#include "lockstep/inflation/kernels/passage_batch.hpp"
#include "lockstep/inflation/kernels/stratified_proposal.hpp"
#include "lockstep/random/quick.hpp"

namespace lockstep::inflation::detail {

/// Takes one run through a segment.
template <class M>
struct AdvancePassages {
  M model;
  State<M> start;
  PassageBatch batch;

  LOCKSTEP_HD void operator()(std::int64_t i) const {
    const Segment& segment = batch.segment;
    const bool is_first = segment.first_step == 0;
    const std::int64_t run = is_first ? i : segment.runs[i];
    double* saved = batch.states + run * M::kComponents;
    State<M> x;
    LOCKSTEP_UNROLL
    for (int c = 0; c < M::kComponents; ++c) {
      x[c] = is_first ? start[c] : saved[c];
    }
    double proposal_ratio = is_first ? 1 : batch.outcomes[run].proposal_ratio;
    const std::uint64_t index = batch.range.first + run;
    const bool is_steered = batch.stream.uniforms({index, 0, kMixture})[0] > kDefensiveFraction;
    for (std::uint64_t step = segment.first_step; step < segment.end_step; ++step) {
      if (const double fraction = advance(x, proposal_ratio, is_steered, {index, step});
          !(fraction < 0)) {
        batch.outcomes[run] = {(static_cast<double>(step) + fraction) * batch.scheme.dt,
                               proposal_ratio};
        return;
      }
    }
    batch.outcomes[run] = {static_cast<double>(segment.end_step) * batch.scheme.dt, proposal_ratio,
                           true};
    LOCKSTEP_UNROLL
    for (int c = 0; c < M::kComponents; ++c) {
      saved[c] = x[c];
    }
    segment.next_runs[exec::atomic_add(*segment.next_count, 1U)] = static_cast<std::uint32_t>(run);
  }

 private:
  /// The numbers of a step's draws from the stream. Each further noise takes the next number.
  enum Draw : std::uint8_t { kIncrement, kMixture, kCrossing };

  /// Takes one step. Returns the fraction of the step at which the run is absorbed, or -1 if it
  /// survives.
  LOCKSTEP_HD double advance(State<M>& x, double& proposal_ratio, bool is_steered,
                             random::Counter counter) const {
    const auto transition = platen_transition<M::kComponents>(model, batch.scheme, x);
    const Increment& increment = transition.increment;
    if (!std::isfinite(increment.mean + increment.sigma)) {
      return std::numeric_limits<double>::quiet_NaN();
    }
    const BarrierDistances distances(batch.scheme.barriers, increment);
    const std::array<std::uint32_t, 4> words = random::four_words(batch.stream.bits(counter));
    const float exponential =
        distances.reflector.is_near() ? random::exponential_of<float>(words[2]) : 0;
    const auto uniform = random::uniform_of<double>(words[3]);
    const auto normal = [&] { return random::normals_of<float>(words[0], words[1])[0]; };

    double xi = 0;
    Endpoint endpoint{};
    bool is_absorbed = false;
    if (counter.step < batch.importance.steps) {
      // An unsteered run's noise is rounded to a stratum's point too, so that the proposal's
      // probability of it is known. A point has 23 bits, which a float holds exactly.
      constexpr int kOffsets = 1 << 20;
      const int point = is_steered ? static_cast<int>(words[0] >> 12)
                                   : static_cast<int>(kOffsets * stratum_coordinate(normal()));
      const float offset = (static_cast<float>(point % kOffsets) + 0.5F) / kOffsets;
      const StratifiedProposal proposal(batch.importance, counter.step, batch.scheme.dt, transition,
                                        distances, offset, exponential);
      const StratifiedProposal::Choice choice =
          is_steered ? proposal.choose(uniform) : StratifiedProposal::Choice{point / kOffsets};
      const StratumPoint<double> chosen = stratum_point<double>(choice.index, offset);
      xi = chosen.xi;
      endpoint = endpoint_of(increment, distances, xi, exponential);
      is_absorbed = is_steered ? choice.is_absorbed : uniform < endpoint.hit_probability;
      proposal_ratio *= proposal.probability({choice.index, is_absorbed}) /
                        (chosen.measure * math::exp(-xi * xi / 2) *
                         (is_absorbed ? endpoint.hit_probability : 1 - endpoint.hit_probability));
    } else {
      xi = normal();
      endpoint = endpoint_of(increment, distances, xi, exponential);
      is_absorbed = uniform < endpoint.hit_probability;
    }

    if (is_absorbed) {
      counter.draw = kCrossing;
      const std::array<std::uint32_t, 4> crossing_words =
          random::four_words(batch.stream.bits(counter));
      return sample_crossing_time(
          distances.absorber.from, endpoint.distance,
          random::normals_of<float>(crossing_words[0], crossing_words[1])[0],
          random::uniform_of<double>(crossing_words[2]));
    }
    x[0] = clamp_to_barriers(batch.scheme.barriers, endpoint.position);
    LOCKSTEP_UNROLL
    for (int c = 1; c < M::kComponents; ++c) {
      x[c] = std::fma(transition.coupling[c], xi, transition.mean[c]);
      if (c < M::kNoises) {
        counter.draw = static_cast<std::uint16_t>(kCrossing + c);
        x[c] +=
            transition.own_sigma[c] * random::four_normals<float>(batch.stream.bits(counter))[0];
      }
    }
    return -1;
  }
};

template <class Launcher, class M>
void advance_passages(Launcher launcher, const M& model, const PassageBatch& batch) {
  launcher.for_each(batch.segment.count, AdvancePassages<M>{model, model.start(), batch});
}

}  // namespace lockstep::inflation::detail
