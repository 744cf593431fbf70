/// The kernels that follow runs toward their first passage.
///
/// Arithmetic bounds them: a thread keeps one run in registers, and reads only a row of the
/// importance function at each step.
#pragma once

#include "lockstep/exec/atomic.hpp"
#include "lockstep/inflation/kernels/passage_step.hpp"

namespace lockstep::inflation::detail {

/// A model that ends on a surface takes its own steps, and may use only some of its components.
template <class M>
concept EndsOnSurface = M::kEndsOnSurface;

template <class M, class Batch, class Steer>
LOCKSTEP_HD double take_step(const M& model, const Batch& batch, State<M>& x,
                             random::Counter counter, Steer& steering) {
  if constexpr (EndsOnSurface<M>) {
    return model.step(batch, x, counter, steering);
  } else {
    return step_to_barrier(model, batch, x, counter, steering);
  }
}

template <class M>
LOCKSTEP_HD int components_of(const M& model) {
  if constexpr (EndsOnSurface<M>) {
    return model.components();
  } else {
    return M::kComponents;
  }
}

/// Copies the components that a model uses.
template <class M>
LOCKSTEP_HD void copy_state(const M& model, const double* from, double* to) {
  LOCKSTEP_UNROLL
  for (int c = 0; c < M::kComponents; ++c) {
    if (c < components_of(model)) {
      to[c] = from[c];
    }
  }
}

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
    double* saved = batch.states + run * components_of(model);
    State<M> x = start;
    if (!is_first) {
      copy_state(model, saved, x.data());
    }
    const std::uint64_t index = batch.range.first + run;
    Steering steering{batch.importance,
                      batch.stream.uniforms({index, 0, kMixture})[0] > kDefensiveFraction,
                      is_first ? 1 : batch.outcomes[run].proposal_ratio};
    for (std::uint64_t step = segment.first_step; step < segment.end_step; ++step) {
      if (const double fraction = take_step(model, batch, x, {index, step}, steering);
          !(fraction < 0)) {
        batch.outcomes[run] = {(static_cast<double>(step) + fraction) * batch.scheme.dt,
                               steering.proposal_ratio};
        return;
      }
    }
    batch.outcomes[run] = {static_cast<double>(segment.end_step) * batch.scheme.dt,
                           steering.proposal_ratio, true};
    copy_state(model, x.data(), saved);
    segment.next_runs[exec::atomic_add(*segment.next_count, 1U)] = static_cast<std::uint32_t>(run);
  }
};

/// Follows one trunk or one branch of a power spectrum. A branch counts its steps as its trunk
/// does, so the branches of neighbouring points share their noise, and differ only by what the
/// band between the points has added.
template <class M>
struct AdvanceBranches {
  M model;
  State<M> start;
  BranchBatch batch;

  LOCKSTEP_HD void operator()(std::int64_t i) const {
    if (batch.follows_branches) {
      follow_branch(i);
    } else {
      find_points(i);
    }
  }

 private:
  /// Each trunk has three indices of the random stream: its own, and those of the noises A and B.
  [[nodiscard]] LOCKSTEP_HD std::uint64_t index_of(std::int64_t trunk, int noise) const {
    return 3 * (batch.range.first + trunk) + noise;
  }

  /// Takes the steps [first, end), and returns the number of steps after which the run was
  /// absorbed, or infinity if it wasn't.
  LOCKSTEP_HD double run(State<M>& x, std::uint64_t index, std::uint64_t first,
                         std::uint64_t end) const {
    NoSteering none;
    for (std::uint64_t step = first; step < end; ++step) {
      if (const double fraction = take_step(model, batch, x, {index, step}, none);
          !(fraction < 0)) {
        return static_cast<double>(step) + fraction;
      }
    }
    return HUGE_VAL;
  }

  /// Runs the trunk to its end, and then again from point to point. The end is rounded to a step
  /// at random, which leaves the mean time before the end unbiased. A trunk that is too short for
  /// a band has its start as that band's point.
  LOCKSTEP_HD void find_points(std::int64_t trunk) const {
    const std::uint64_t index = index_of(trunk, 0);
    std::int64_t reached = 0;
    std::int64_t last = -1;
    State<M> x = start;
    for (std::int64_t band = batch.bands; band >= 0; --band) {
      const bool is_scouting = band == batch.bands;
      const std::int64_t wanted = last - (band + 1) * batch.band_steps;
      const std::int64_t target = wanted > 0 ? wanted : 0;
      const double end = run(x, index, reached, is_scouting ? batch.max_steps : target);
      if (is_scouting) {
        const double uniform = batch.stream.uniforms({index, 0, kMixture})[0];
        last = std::isfinite(end) ? static_cast<std::int64_t>(end + uniform) : -1;
        x = start;
      } else {
        const std::int64_t slot = band * batch.range.count + trunk;
        batch.point_steps[slot] = last < 0 ? -1 : target;
        copy_state(model, x.data(), batch.points + slot * components_of(model));
        reached = target;
      }
    }
  }

  LOCKSTEP_HD void follow_branch(std::int64_t i) const {
    const std::int64_t slot = i / kBranches;
    const auto branch = static_cast<int>(i % kBranches);
    const std::int64_t trunk = slot % batch.range.count;
    const std::int64_t first = batch.point_steps[slot];
    const std::int64_t next = slot < batch.range.count
                                  ? first + batch.band_steps
                                  : batch.point_steps[slot - batch.range.count];
    State<M> x{};
    copy_state(model, batch.points + slot * components_of(model), x.data());
    double end = HUGE_VAL;
    for (int leg = 0; leg < 2 && first >= 0 && end == HUGE_VAL; ++leg) {
      const bool takes_a = branch == kAA || branch == (leg == 0 ? kAB : kBA);
      end = run(x, index_of(trunk, takes_a ? 1 : 2), leg == 0 ? first : next,
                leg == 0 ? next : first + batch.max_steps);
    }
    batch.efolds[i] = (end - static_cast<double>(first)) * batch.scheme.dt;
  }
};

}  // namespace lockstep::inflation::detail
