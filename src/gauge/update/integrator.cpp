/// The integration schemes, and their nesting by the method of Sexton and Weingarten.
#include "lockstep/gauge/integrator.hpp"

#include <fmt/format.h>

#include <array>
#include <utility>

#include "lockstep/error.hpp"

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

/// Replaces each drift of `outer` by the steps of the next level inwards, which is number `level`.
///
/// Kicks that no drift separates see the same links, so they commute. The last kick of a step is
/// therefore merged with the first kick of the next, which saves an evaluation of the force.
std::vector<Move> nest_level(const std::vector<Move>& outer, const IntegratorLevel& inner,
                             int level) {
  const std::vector<Move> unit = unit_step(inner.integrator);
  std::vector<Move> moves;
  double pending_kick = 0;
  for (const Move& move : outer) {
    moves.push_back({.kick = move.kick, .level = move.level});
    const double step = move.drift / inner.steps;
    for (int i = 0; move.drift != 0 && i < inner.steps; ++i) {
      for (const Move& stage : std::span(unit).first(unit.size() - 1)) {
        moves.push_back(
            {std::exchange(pending_kick, 0) + step * stage.kick, step * stage.drift, level});
      }
      pending_kick = step * unit.back().kick;
    }
  }
  moves.push_back({.kick = pending_kick, .level = level});
  return moves;
}

/// Throws an `InputError` unless each level takes from 1 to `kMaxSteps` steps in a trajectory.
void require_step_counts(std::span<const IntegratorLevel> levels) {
  if (levels.empty()) {
    throw InputError("an integrator needs at least one level");
  }
  std::int64_t outer_drifts = 1;
  for (std::size_t i = levels.size(); i-- > 0;) {
    const std::int64_t steps = outer_drifts * levels[i].steps;
    if (steps < 1 || steps > kMaxSteps) {
      throw InputError(fmt::format("a trajectory takes 1 to {} steps, not {}", kMaxSteps, steps));
    }
    outer_drifts = steps * (std::ssize(unit_step(levels[i].integrator)) - 1);
  }
}

}  // namespace

std::string to_string(Integrator integrator) {
  return std::array{"leapfrog", "omelyan2", "omelyan4"}.at(static_cast<std::size_t>(integrator));
}

std::vector<Move> trajectory_moves(std::span<const IntegratorLevel> levels, double length) {
  require_step_counts(levels);
  // The whole trajectory starts as one drift, which each level in turn subdivides.
  std::vector<Move> moves{{.drift = length}};
  for (auto level = static_cast<int>(levels.size()); level-- > 0;) {
    moves = nest_level(moves, levels[level], level);
  }
  moves.erase(moves.begin());  // Only the zero kick of that first move is left of it.
  return moves;
}

std::vector<Move> trajectory_moves(Integrator integrator, double length, int steps) {
  return trajectory_moves(std::array{IntegratorLevel{integrator, steps}}, length);
}

}  // namespace lockstep::gauge
