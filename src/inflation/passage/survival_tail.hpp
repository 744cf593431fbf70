/// How long the runs of a first passage last, from a forward solution whose steps are long enough
/// to reach the end of the tail.
#pragma once

#include <cstdint>
#include <optional>

#include "inflation/passage/forward_solution.hpp"

namespace lockstep::inflation {

/// The late tail of the survival probability.
class SurvivalTail {
 public:
  /// The runs have steps of `dt`, and at most `max_steps` of them if there is a cap. The forward
  /// solution's steps are at least `min_step` long.
  struct Request {
    double dt;
    double min_step;
    double tail;
    std::optional<std::uint64_t> max_steps;
  };

  SurvivalTail(const detail::Process& process, const Request& request, const io::Log& log);

  [[nodiscard]] const ForwardSolution& forward() const { return forward_; }
  /// The forward solution's step and last time, in e-folds, and the survival probability at that
  /// time.
  [[nodiscard]] double step() const { return step_; }
  [[nodiscard]] double end_time() const {
    return step_ * static_cast<double>(forward_.slices().size());
  }
  [[nodiscard]] double final_survival() const { return forward_.slices().back().mass; }

  /// Whether the survival probability shows no exponential decay: the remaining runs are trapped,
  /// roll away from the absorbing barrier, or have a power-law tail.
  [[nodiscard]] bool has_stalled() const { return !decay_time_; }

  /// A cap for runs with the step `dt`. Unless the decay has stalled, it stops practically no run.
  [[nodiscard]] std::uint64_t max_steps_for(double dt) const;

  /// The contribution to the mean from the latest runs, of this total probability, as far as it is
  /// known.
  [[nodiscard]] double mean_beyond(double probability) const;

 private:
  void try_longer_step(const detail::Process& process, const Request& request, const io::Log& log);
  [[nodiscard]] std::optional<double> find_decay_time() const;

  double step_;
  ForwardSolution forward_;
  /// The decay time of the final survival probability. It is 0 if nothing survives, and empty if
  /// the decay has stalled.
  std::optional<double> decay_time_;
};

}  // namespace lockstep::inflation
