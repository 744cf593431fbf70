/// The HMC update with its Metropolis test, and the default number of integrator steps.
#include "lockstep/gauge/hmc.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "lockstep/error.hpp"
#include "lockstep/random/stream.hpp"

namespace lockstep::gauge {
namespace {

/// An integrator's energy error follows rms dH = coefficient * sqrt(degrees of freedom) * (step *
/// frequency)^order. The coefficients follow the largest errors measured on 8^4, for SU(2) and
/// SU(3), beta / N from 0.04 to 200 and c0 from -2 to 12.25.
struct ErrorLaw {
  double coefficient;
  int order;
};

ErrorLaw error_law(Integrator integrator) {
  if (integrator == Integrator::leapfrog) {
    return {0.45, 2};
  }
  return integrator == Integrator::omelyan2 ? ErrorLaw{0.035, 2} : ErrorLaw{0.0014, 4};
}

/// The law holds up to this product of step and frequency. Instability follows soon after.
constexpr double kMaxPhase = 0.5;

/// The rms dH to aim at. The acceptance is erfc(rms dH / sqrt 8), which is then 90%.
constexpr double kTargetError = 0.25;

/// A typical frequency of the links. Plaquettes alone hold the fastest modes, unless rectangles
/// have a positive weight; at strong coupling the curvature of the group takes over.
double frequency(const Theory& theory) {
  constexpr double kCurvature = 0.4;
  const double stiffness = std::abs(theory.c0) + 4 * std::max(0.0, theory.c1());
  return std::sqrt(theory.beta * stiffness / colours(theory.group) + kCurvature);
}

/// The change of kinetic energy that marks a warm-up trajectory: three times its typical change in
/// equilibrium. The kinetic energy has variance f / 2 at each end of a trajectory, for f degrees of
/// freedom, and has less time to change in a short one.
double warm_up_energy(const Theory& theory, double length) {
  return 3 * std::sqrt(theory.degrees_of_freedom()) * std::min(1.0, 2 * frequency(theory) * length);
}

/// In a warm-up trajectory, dH is at most this share of the change in kinetic energy. Otherwise
/// that change comes from integration error.
constexpr double kWarmUpErrorShare = 0.1;

}  // namespace

int default_steps(const Theory& theory, Integrator integrator, double length) {
  const ErrorLaw law = error_law(integrator);
  const double phase = std::pow(
      kTargetError / (law.coefficient * std::sqrt(theory.degrees_of_freedom())), 1.0 / law.order);
  const double steps = std::ceil(length * frequency(theory) / std::min(phase, kMaxPhase));
  if (!(steps <= kMaxSteps)) {
    throw InputError(
        fmt::format("this coupling and trajectory length need {:.0f} steps, and the limit is {}",
                    steps, kMaxSteps));
  }
  return std::max(1, static_cast<int>(steps));
}

Hmc::Hmc(Dynamics& dynamics, const Theory& theory, const HmcSettings& settings,
         std::vector<IntegratorLevel> inner_levels)
    : dynamics_(&dynamics),
      warm_up_energy_(warm_up_energy(theory, settings.length)),
      seed_(settings.seed) {
  std::vector<IntegratorLevel> levels = std::move(inner_levels);
  levels.push_back(
      {settings.integrator, settings.steps != 0
                                ? *settings.steps
                                : default_steps(theory, settings.integrator, settings.length)});
  if (std::ssize(levels) != dynamics.levels()) {
    throw InputError(fmt::format("the action has {} levels, and the integrator has {}",
                                 dynamics.levels(), levels.size()));
  }
  moves_ = trajectory_moves(levels, settings.length);
}

std::array<Energy, 2> Hmc::run(std::uint64_t index, std::span<const Move> moves) {
  dynamics_->draw_momenta(seed_, index);
  dynamics_->refresh_action(seed_, index);
  const Energy start = dynamics_->energy();
  try {
    dynamics_->evolve(moves);
    return {start, dynamics_->energy()};
  } catch (const Error&) {
    dynamics_->revert();
    throw;
  }
}

Reversibility Hmc::check_reversibility(const comm::Communicator& ranks, std::uint64_t index) {
  // The moves read the same from either end, so with negative times they are their own inverse.
  std::vector<Move> moves = moves_;
  for (const Move& move : moves_) {
    moves.push_back({-move.kick, -move.drift, move.level});
  }
  const auto [start, end] = run(index, moves);
  const std::vector<double> after = dynamics_->links().links;
  dynamics_->revert();
  const std::vector<double> before = dynamics_->links().links;
  double largest = 0;
  for (std::size_t i = 0; i < after.size(); ++i) {
    largest = std::max(largest, std::abs(after[i] - before[i]));
  }
  return {std::abs((end.kinetic - start.kinetic) + (end.action - start.action)),
          ranks.max(largest)};
}

Trajectory Hmc::update(std::uint64_t index, bool may_warm_up) {
  const auto [start, end] = run(index, moves_);
  const double kinetic_change = end.kinetic - start.kinetic;
  Trajectory result{.delta_h = kinetic_change + (end.action - start.action)};
  result.warm_up = may_warm_up && std::abs(kinetic_change) > warm_up_energy_ &&
                   std::abs(result.delta_h) < kWarmUpErrorShare * std::abs(kinetic_change);
  const double uniform = random::Stream(seed_, "gauge.metropolis").uniforms({.step = index})[0];
  // A dH of NaN fails this comparison, and is rejected.
  result.accepted = result.warm_up || uniform < std::exp(-result.delta_h);
  if (!result.accepted) {
    dynamics_->revert();
  }
  result.plaquette = result.accepted ? end.plaquette : start.plaquette;
  return result;
}

}  // namespace lockstep::gauge
