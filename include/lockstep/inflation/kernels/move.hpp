/// One step toward a first passage: where it lands, and whether and when it meets a barrier.
#pragma once

#include "lockstep/inflation/model.hpp"

namespace lockstep::inflation::detail {

/// With xi standard normal, the first component goes to mean + spread (xi + skew (xi^2 - 1)).
struct Leap {
  double from;
  double mean;
  double spread;
  double skew;
};

/// Each other component goes to mean + coupling xi + own xi', with a normal xi' of its own.
template <int N>
struct Move {
  Leap leap;
  std::array<double, N> mean;
  std::array<double, N> coupling;
  std::array<double, N> own;
};

struct Schedule {
  Barriers barriers;
  double dt;
  double root_dt;
};

LOCKSTEP_HD double within(const Barriers& barriers, double x) {
  x = barriers.lower.kind != Barrier::Kind::none && x < barriers.lower.at ? barriers.lower.at : x;
  return barriers.upper.kind != Barrier::Kind::none && x > barriers.upper.at ? barriers.upper.at
                                                                             : x;
}

/// Platen's derivative-free scheme, with both supporting points used for the drift too. It is of
/// weak order two for one noise. The model is never evaluated past a barrier.
template <int N, class M>
LOCKSTEP_HD Move<N> move_from(const M& model, const Schedule& course, const State<M>& x) {
  constexpr double kMinSpread = 1e-150;
  const State<M> drift = model.drift(x);
  const State<M> noise = model.noise(x);
  State<M> above;
  LOCKSTEP_UNROLL
  for (int c = 0; c < M::kComponents; ++c) {
    above[c] = std::fma(course.dt, drift[c], x[c]);
  }
  State<M> below = above;
  above[0] = within(course.barriers, std::fma(course.root_dt, std::abs(noise[0]), above[0]));
  below[0] = within(course.barriers, std::fma(-course.root_dt, std::abs(noise[0]), below[0]));
  const State<M> drift_above = model.drift(above);
  const State<M> drift_below = model.drift(below);
  const State<M> noise_above = model.noise(above);
  const State<M> noise_below = model.noise(below);

  Move<N> move{};
  LOCKSTEP_UNROLL
  for (int c = 0; c < M::kComponents; ++c) {
    move.mean[c] = std::fma(course.dt / 4, 2 * drift[c] + drift_above[c] + drift_below[c], x[c]);
    move.coupling[c] = course.dt / 4 * (drift_above[c] - drift_below[c]);
    if (c < M::kNoises) {
      move.own[c] = course.root_dt / 4 * std::abs(2 * noise[c] + noise_above[c] + noise_below[c]);
    }
  }
  const double spread = std::abs(move.own[0] + move.coupling[0]) + kMinSpread;
  const double curve = course.root_dt / 4 * (std::abs(noise_above[0]) - std::abs(noise_below[0]));
  move.leap = {x[0], move.mean[0], spread, curve / spread};
  return move;
}

/// A barrier as a leap sees it. Distances are in spreads, and positive on the allowed side.
struct Gate {
  double inward;  ///< 1 for a lower barrier, -1 for an upper one.
  double from;
  double mean;

  /// Whether the leap has any chance of touching it.
  [[nodiscard]] LOCKSTEP_HD bool is_near() const { return from < 9 || mean < 9; }
};

/// The nearer barrier of this kind, or a gate that is infinitely far.
LOCKSTEP_HD Gate gate_of(const Barriers& barriers, Barrier::Kind kind, const Leap& leap) {
  const bool has_upper = barriers.upper.kind == kind;
  const bool is_lower = barriers.lower.kind == kind &&
                        (!has_upper || 2 * leap.from < barriers.lower.at + barriers.upper.at);
  if (!is_lower && !has_upper) {
    return {1, HUGE_VAL, HUGE_VAL};
  }
  const double at = is_lower ? barriers.lower.at : barriers.upper.at;
  const double inward = is_lower ? 1 : -1;
  const double scale = inward / leap.spread;
  return {inward, std::fmax((leap.from - at) * scale, 1e-30), (leap.mean - at) * scale};
}

struct Gates {
  Gate exit;
  Gate mirror;

  LOCKSTEP_HD Gates(const Barriers& barriers, const Leap& leap)
      : exit(gate_of(barriers, Barrier::Kind::absorbing, leap)),
        mirror(gate_of(barriers, Barrier::Kind::reflecting, leap)) {}
};

/// How far a Brownian bridge from distance `from` to `to` goes past the barrier, drawn with a
/// standard exponential number. Pushing the end back by that much is an exact reflection.
template <class Real>
LOCKSTEP_HD Real overshoot(Real from, Real to, Real exponential) {
  const Real depth = std::sqrt(std::fma(to - from, to - from, 2 * exponential)) - from - to;
  return 2 * from * to < exponential ? depth / 2 : 0;
}

struct Landing {
  double position;
  double gap;       ///< From the exit, in spreads.
  double crossing;  ///< The chance that the bridge to here touched the exit.
};

LOCKSTEP_HD Landing land(const Leap& leap, const Gates& gates, double xi, double exponential) {
  double offset = std::fma(leap.skew, std::fma(xi, xi, -1.0), xi);
  if (const Gate& mirror = gates.mirror; mirror.is_near()) {
    offset +=
        mirror.inward * overshoot(mirror.from, mirror.mean + mirror.inward * offset, exponential);
  }
  const double gap = gates.exit.mean + gates.exit.inward * offset;
  double crossing = gap > 0 ? 0 : 1;
  if (gap > 0 && gates.exit.is_near()) {
    crossing = std::exp(-2 * gates.exit.from * gap);
  }
  return {std::fma(leap.spread, offset, leap.mean), gap, crossing};
}

/// The part of the step at which a straight line would cross, with a landing inside mirrored.
LOCKSTEP_HD double typical_crossing(double from, double gap) {
  return from / (from + std::abs(gap));
}

/// Draws the part t of the step at which a bridge first touches the exit, given that it does.
/// t / (1 - t) is inverse Gaussian, and is drawn by the method of Michael, Schucany and Haas.
LOCKSTEP_HD double draw_crossing(double from, double gap, double normal, double uniform) {
  const double to = std::abs(gap);
  const double k = normal * normal / (2 * from);
  const double far = to + k + std::sqrt(k * (2 * to + k));
  return from / (from + (uniform * (far + to) <= far ? far : to * to / far));
}

}  // namespace lockstep::inflation::detail
