/// Reversible, symplectic integrators of molecular dynamics, as lists of kicks and drifts.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace lockstep::gauge {

/// The schemes take 1, 2 and 5 force evaluations a step, and have errors of order 2, 2 and 4.
enum class Integrator : std::uint8_t { leapfrog, omelyan2, omelyan4 };

std::string to_string(Integrator integrator);

/// The most steps that any level of an integrator may take in one trajectory.
inline constexpr int kMaxSteps = 1'000'000;

/// A kick of the momenta, P -> P + kick F, and then a drift of the links, U -> exp(drift P) U.
struct Move {
  double kick = 0;
  double drift = 0;
  int level = 0;  ///< The force F is that of the action's terms on this level.
};

/// One level of a nested integrator, in the manner of Sexton and Weingarten. Each drift of a level
/// is carried out by the steps of the level inside it, and only level 0 moves the links. A costly
/// but weak force can so be evaluated less often than a cheap and strong one.
struct IntegratorLevel {
  Integrator integrator = Integrator::omelyan4;
  /// The steps in each drift of the next level outwards, or for the outermost in the trajectory.
  int steps = 1;
};

/// The moves of one trajectory, for levels that are listed from the innermost outwards. Each level
/// kicks at most once between two drifts. Throws an `InputError` for a step count out of range.
std::vector<Move> trajectory_moves(std::span<const IntegratorLevel> levels, double length);

/// The moves of one trajectory on a single level. They begin and end with a kick.
std::vector<Move> trajectory_moves(Integrator integrator, double length, int steps);

}  // namespace lockstep::gauge
