/// The importance function that steers runs into both tails of a first-passage distribution.
#pragma once

#include "inflation/passage/forward_solution.hpp"
#include "lockstep/exec/buffer.hpp"

namespace lockstep::inflation {

/// Absorption at the time N has the payoff 1 / P, where P is the probability of a passage at least
/// that far out in its tail. Each factor of ten in probability then gets equally many runs. The
/// importance function is the expected payoff from each step and state, which solves the backward
/// Kolmogorov equation.
class ImportanceFunction {
 public:
  /// An empty function, which steers no step.
  explicit ImportanceFunction(exec::Device& device);
  /// Solves for the function. The payoff is constant before the time `early` and after `late`.
  ImportanceFunction(exec::Device& device, const detail::Process& process,
                     const detail::StepScheme& scheme, const ForwardSolution& forward, double early,
                     double late);

  [[nodiscard]] const detail::ImportanceView& view() const { return view_; }

 private:
  exec::Buffer<detail::ReactionCoordinate> coordinates_;
  exec::Buffer<float> log2_values_;
  exec::Buffer<float> log2_payoffs_;
  detail::ImportanceView view_{};
};

}  // namespace lockstep::inflation
