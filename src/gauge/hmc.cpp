#include "lockstep/gauge/hmc.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "lockstep/error.hpp"
#include "lockstep/random/stream.hpp"

namespace lockstep::gauge {
namespace {

/// One step of unit length, whose last move is a kick alone. The coefficients are those of Omelyan,
/// Mryglod and Folk, Comput. Phys. Commun. 151 (2003) 272.
std::vector<Move> unit_step(Integrator integrator) {
  if (integrator == Integrator::leapfrog) {
    return {{0.5, 1}, {0.5, 0}};
  }
  if (integrator == Integrator::omelyan2) {
    constexpr double kLambda = 0.1931833275037836;
    return {{kLambda, 0.5}, {1 - 2 * kLambda, 0.5}, {kLambda, 0}};
  }
  constexpr double kKick1 = 0.08398315262876693;
  constexpr double kDrift1 = 0.2539785108410595;
  constexpr double kKick2 = 0.6822365335719091;
  constexpr double kDrift2 = -0.03230286765269967;
  constexpr double kKick3 = 0.5 - kKick1 - kKick2;
  constexpr double kDrift3 = 1 - 2 * (kDrift1 + kDrift2);
  return {{kKick1, kDrift1}, {kKick2, kDrift2}, {kKick3, kDrift3},
          {kKick3, kDrift2}, {kKick2, kDrift1}, {kKick1, 0}};
}

/// rms dH = coefficient * sqrt(degrees of freedom) * (step * frequency)^order. The coefficients
/// follow the largest errors measured on 8^4, for SU(2) and SU(3), beta / N from 0.04 to 200 and c0
/// from -2 to 12.25.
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
constexpr double kLargestPhase = 0.5;

/// The acceptance is erfc(rms dH / sqrt 8): 90% here.
constexpr double kWantedError = 0.25;

/// A typical frequency of the links. Plaquettes alone hold the fastest modes, unless rectangles
/// have a positive weight; at strong coupling the curvature of the group takes over.
double frequency(const Theory& theory) {
  constexpr double kCurvature = 0.4;
  const double stiffness = std::abs(theory.c0) + 4 * std::max(0.0, theory.c1());
  return std::sqrt(theory.beta * stiffness / colours(theory.group) + kCurvature);
}

/// Three times the most that the kinetic energy typically changes in equilibrium. It has variance
/// f / 2 at each end of a trajectory, for f degrees of freedom, and less time to change in a short
/// one.
double warm_up_energy(const Theory& theory, double length) {
  return 3 * std::sqrt(theory.degrees_of_freedom()) * std::min(1.0, 2 * frequency(theory) * length);
}

/// A trajectory that makes its energy by integration error is no warm-up.
constexpr double kWarmUpErrorShare = 0.1;

}  // namespace

std::string to_string(Integrator integrator) {
  return std::array{"leapfrog", "omelyan2", "omelyan4"}.at(static_cast<std::size_t>(integrator));
}

int default_steps(const Theory& theory, Integrator integrator, double length) {
  const ErrorLaw law = error_law(integrator);
  const double phase = std::pow(
      kWantedError / (law.coefficient * std::sqrt(theory.degrees_of_freedom())), 1.0 / law.order);
  const double steps = std::ceil(length * frequency(theory) / std::min(phase, kLargestPhase));
  if (!(steps <= kMaxSteps)) {
    throw InputError(
        fmt::format("this coupling and trajectory length need {:.0f} steps, and the limit is {}",
                    steps, kMaxSteps));
  }
  return std::max(1, static_cast<int>(steps));
}

std::vector<Move> trajectory_moves(Integrator integrator, double length, int steps) {
  if (steps < 1 || steps > kMaxSteps) {
    throw InputError(fmt::format("a trajectory takes 1 to {} steps, not {}", kMaxSteps, steps));
  }
  const double step = length / steps;
  const std::vector<Move> unit = unit_step(integrator);
  std::vector<Move> moves(1);
  for (int i = 0; i < steps; ++i) {
    // A step's first kick joins the last kick of the step before.
    moves.back() = {moves.back().kick + step * unit.front().kick, step * unit.front().drift};
    for (const Move& move : std::span(unit).subspan(1)) {
      moves.push_back({step * move.kick, step * move.drift});
    }
  }
  return moves;
}

Hmc::Hmc(Dynamics& dynamics, const Theory& theory, const HmcSettings& settings)
    : dynamics_(&dynamics),
      warm_up_energy_(warm_up_energy(theory, settings.length)),
      seed_(settings.seed),
      moves_(trajectory_moves(settings.integrator, settings.length,
                              settings.steps != 0
                                  ? *settings.steps
                                  : default_steps(theory, settings.integrator, settings.length))) {}

Trajectory Hmc::update(std::uint64_t index, bool may_warm_up) {
  dynamics_->draw_momenta(seed_, index);
  const Energy start = dynamics_->energy();
  dynamics_->evolve(moves_);
  const Energy end = dynamics_->energy();

  const double moved = end.kinetic - start.kinetic;
  Trajectory result{.delta_h = moved + (end.action - start.action)};
  result.warm_up = may_warm_up && std::abs(moved) > warm_up_energy_ &&
                   std::abs(result.delta_h) < kWarmUpErrorShare * std::abs(moved);
  const double uniform = random::Stream(seed_, "gauge.metropolis").uniforms({.step = index})[0];
  result.accepted = result.warm_up || uniform < std::exp(-result.delta_h);  // False for NaN.
  if (!result.accepted) {
    dynamics_->revert();
  }
  result.plaquette = result.accepted ? end.plaquette : start.plaquette;
  return result;
}

}  // namespace lockstep::gauge
