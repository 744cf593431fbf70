/// Solves the backward Kolmogorov equation for the importance function, with the kernel's own
/// quadrature.
#include "inflation/passage/importance_function.hpp"

#include <algorithm>
#include <cmath>

#include "lockstep/exec/openmp.hpp"
#include "lockstep/inflation/kernels/stratified_proposal.hpp"

namespace lockstep::inflation {
namespace {

using detail::kImportanceNodes;
using detail::kPayoffNodes;

/// Returns log2 of the payoff on a uniform grid of times, and stores that grid in `importance`.
std::vector<float> tabulate_payoffs(const ForwardSolution& forward, double early, double late,
                                    detail::ImportanceView& importance) {
  constexpr double kNegligibleProbability = 1e-300;
  const double median = forward.inverse_survival(0.5);
  const double first =
      std::max(std::min(early, median), forward.inverse_cdf(kNegligibleProbability));
  const double last =
      std::min(std::max(late, median), forward.inverse_survival(kNegligibleProbability));
  importance.first_time = first;
  importance.time_scale = last > first ? (kPayoffNodes - 1) / (last - first) : 0;

  std::vector<float> log2_payoffs(kPayoffNodes);
  for (int i = 0; i < kPayoffNodes; ++i) {
    const double time = std::lerp(first, last, i / (kPayoffNodes - 1.0));
    const double tail_probability =
        std::min(forward.cdf(std::max(time, early)), forward.survival(std::min(time, late)));
    log2_payoffs[i] = static_cast<float>(-std::log2(tail_probability));
  }
  return log2_payoffs;
}

/// Carries the reaction coordinate's direction one step back along the mean path, by the adjoint of
/// the linearised step.
detail::Point adjoint_step(const detail::Process& process, const detail::StepScheme& scheme,
                           const detail::Point& x, const detail::ReactionCoordinate& after) {
  const auto transition = process.transition(scheme, x);
  detail::Point gradient{};
  for (int c = 0; c < process.components; ++c) {
    detail::Point perturbed = x;
    perturbed[c] += transition.increment.sigma + 1e-8 * std::abs(x[c]);
    const auto other = process.transition(scheme, perturbed);
    gradient[c] = (after.project(other.increment.mean, other.mean) -
                   after.project(transition.increment.mean, transition.mean)) /
                  (perturbed[c] - x[c]);
  }
  // Where the first component's influence changes sign, as in a trap, no one direction will do.
  const double first = gradient[0];
  for (double& derivative : gradient) {
    derivative = first > 0.5 && std::isfinite(derivative / first) ? derivative / first : 0;
  }
  return gradient;
}

/// Each step's reaction coordinate is the linear combination of the components on which the passage
/// time depends, to first order. For a field and its momentum, it is roughly the field's value
/// extrapolated along the momentum.
std::vector<detail::ReactionCoordinate> reaction_coordinates(const detail::Process& process,
                                                             const detail::StepScheme& scheme,
                                                             const ForwardSolution& forward) {
  const std::vector<ForwardSolution::Slice>& slices = forward.slices();
  std::vector<detail::ReactionCoordinate> coordinates(slices.size());
  for (std::size_t step = slices.size(); step-- > 0;) {
    detail::ReactionCoordinate& coordinate = coordinates[step];
    if (step + 1 < slices.size() && process.components > 1) {
      // Only the first component matters to the runs that are absorbed in the next step.
      detail::ReactionCoordinate after = coordinates[step + 1];
      for (double& direction : after.direction) {
        direction *= std::min(1.0, slices[step + 1].mass / slices[step].mass);
      }
      coordinate.direction = adjoint_step(process, scheme, slices[step].mean, after);
    }
    const auto [near, far] = slices[step].edges;
    coordinate.origin = coordinate.project(near, forward.conditional_mean(step, near));
    const double width =
        coordinate.project(far, forward.conditional_mean(step, far)) - coordinate.origin;
    coordinate.scale = width == 0 ? 0 : 1 / width;
  }
  return coordinates;
}

/// Returns a typical state at each node of a step's table.
std::vector<detail::Point> node_states(const ForwardSolution& forward, std::size_t step,
                                       const detail::ReactionCoordinate& coordinate,
                                       const Barriers& barriers) {
  const auto [near, far] = forward.slices()[step].edges;
  const auto square = [](int node) {
    return node * node / ((kImportanceNodes - 1.0) * (kImportanceNodes - 1));
  };
  std::vector<detail::Point> states(kImportanceNodes);
  detail::Point x = forward.conditional_mean(step, near);
  int probe = 0;
  for (int node = 0; node < kImportanceNodes; ++node) {
    const double u =
        coordinate.origin + (coordinate.scale == 0 ? 0 : square(node) / coordinate.scale);
    while (probe + 1 < kImportanceNodes &&
           (coordinate.project(x[0], x) - u) * coordinate.scale < 0) {
      x = forward.conditional_mean(step, near + square(++probe) * (far - near));
    }
    states[node] = x;
    states[node][0] = detail::clamp_to_barriers(barriers, u - coordinate.project(0, x));
  }
  return states;
}

/// Returns log2 of the importance of a state before a step, which is its expected importance after
/// the step.
float log2_importance_at(const detail::Process& process, const detail::StepScheme& scheme,
                         const detail::ImportanceView& importance, std::uint64_t step,
                         const detail::Point& x) {
  const auto transition = process.transition(scheme, x);
  const detail::BarrierDistances distances(scheme.barriers, transition.increment);
  // Two offsets make a lattice of twice as many points. The two exponential numbers average to 1,
  // as the exponential distribution does.
  const detail::StratifiedProposal one(importance, step, scheme.dt, transition, distances, 0.25F,
                                       0.3F);
  const detail::StratifiedProposal other(importance, step, scheme.dt, transition, distances, 0.75F,
                                         1.7F);
  const double log2_scale = std::max(one.log2_scale, other.log2_scale);
  const double sum = one.total() * std::exp2(one.log2_scale - log2_scale) +
                     other.total() * std::exp2(other.log2_scale - log2_scale);
  const double log2_value = log2_scale + std::log2(sum / 2);
  return std::isfinite(log2_value) ? static_cast<float>(log2_value) : 0;
}

}  // namespace

ImportanceFunction::ImportanceFunction(exec::Device& device)
    : coordinates_(device, 0), log2_values_(device, 0), log2_payoffs_(device, 0) {}

ImportanceFunction::ImportanceFunction(exec::Device& device, const detail::Process& process,
                                       const detail::StepScheme& scheme,
                                       const ForwardSolution& forward, double early, double late)
    : ImportanceFunction(device) {
  const std::vector<float> log2_payoffs = tabulate_payoffs(forward, early, late, view_);
  std::vector<detail::ReactionCoordinate> coordinates =
      reaction_coordinates(process, scheme, forward);
  const double needed = std::ceil(std::max(late, forward.inverse_survival(0.5)) / scheme.dt);
  const auto steps =
      static_cast<std::size_t>(std::clamp(needed, 1.0, static_cast<double>(coordinates.size())));
  coordinates.resize(steps);
  std::vector<float> log2_values(steps * kImportanceNodes, log2_payoffs.back());
  view_ = {coordinates.data(), log2_values.data(), log2_payoffs.data(),
           view_.first_time,   view_.time_scale,   steps};

  for (std::size_t step = steps - 1; step > 0; --step) {
    const std::vector<detail::Point> states =
        node_states(forward, step - 1, coordinates[step - 1], scheme.barriers);
    exec::OpenMp{&device}.for_each(kImportanceNodes, [&](std::int64_t node) {
      log2_values[(step - 1) * kImportanceNodes + node] =
          log2_importance_at(process, scheme, view_, step, states[node]);
    });
  }

  coordinates_ = {device, std::span<const detail::ReactionCoordinate>(coordinates)};
  log2_values_ = {device, std::span<const float>(log2_values)};
  log2_payoffs_ = {device, std::span(log2_payoffs)};
  view_.coordinates = coordinates_.data();
  view_.log2_values = log2_values_.data();
  view_.log2_payoffs = log2_payoffs_.data();
}

}  // namespace lockstep::inflation
