/// Applies an integrator's moves to the terms of an action.
#include "gauge/update/molecular_dynamics.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "lockstep/error.hpp"
#include "lockstep/exec/trace.hpp"

namespace lockstep::gauge {

void MolecularDynamics::add_term(std::unique_ptr<ActionTerm> term, int level) {
  if (level < 0) {
    throw InputError(
        fmt::format("the integrator's levels count from 0, so it has no level {}", level));
  }
  levels_.resize(std::max(levels(), level + 1));
  levels_[level].push_back(std::move(term));
}

void MolecularDynamics::refresh_action(std::uint64_t seed, std::uint64_t step) {
  for (const Level& terms : levels_) {
    for (const auto& term : terms) {
      term->refresh(seed, step);
    }
  }
}

void MolecularDynamics::evolve(std::span<const Move> moves) {
  const exec::TraceRange range("gauge.evolve");
  for (const Move& move : moves) {
    if (move.level < 0 || move.level >= levels()) {
      throw InputError(fmt::format("a move is for level {}, and the action has {} levels",
                                   move.level, levels()));
    }
  }
  // A time that rounds to zero in the links' precision is no drift.
  const bool is_single = on_device().precision == Precision::fp32;
  const auto drifts = [&](const Move& move) {
    return is_single ? static_cast<float>(move.drift) != 0 : move.drift != 0;
  };
  auto drifts_left = std::ranges::count_if(moves, drifts);
  begin_trajectory();
  for (const Move& move : moves) {
    Drift drift;
    if (drifts(move)) {
      --drifts_left;
      drift = {.time = move.drift, .reunitarises = drifts_left == 0};
    }
    kick_and_drift(levels_[move.level], move.kick, drift);
  }
  complete_halo();
}

void MolecularDynamics::kick_and_drift(const Level& terms, double kick, const Drift& drift) {
  for (const auto& term : terms) {
    if (drift.time != 0 && term == terms.back() && term->try_kick_and_drift(kick, drift)) {
      return;
    }
    complete_halo();
    term->kick(kick);
  }
  if (drift.time != 0) {
    drift_links(drift);
  }
}

Energy MolecularDynamics::energy() {
  const exec::TraceRange range("gauge.energy");
  Energy energy = kinetic_energy_and_plaquette();
  for (const Level& terms : levels_) {
    for (const auto& term : terms) {
      energy.action += term->value(energy.plaquette);
    }
  }
  return energy;
}

}  // namespace lockstep::gauge
