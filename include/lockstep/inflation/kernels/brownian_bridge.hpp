/// Barriers within a step. Between its end points a run is a Brownian bridge, which gives the
/// probability and the time of absorption, and the overshoot at a reflecting barrier.
#pragma once

#include "lockstep/exec/math.hpp"
#include "lockstep/inflation/kernels/platen_step.hpp"

namespace lockstep::inflation::detail {

/// The distance from a barrier to a step's start and to its mean end point. Distances are in units
/// of the step's sigma, and are positive on the allowed side.
struct BarrierDistance {
  /// The direction of the allowed side: 1 for a lower barrier, and -1 for an upper one. For a
  /// surface, it is the cosine of the angle between its normal and the steered noise.
  double inward;
  double from;
  double mean;

  /// Whether the step has any appreciable probability of touching the barrier.
  [[nodiscard]] LOCKSTEP_HD bool is_near() const {
    constexpr double kNearSigmas = 9;
    return from < kNearSigmas || mean < kNearSigmas;
  }
};

/// The distance to the nearer barrier of a kind, which is infinite if the model has none.
LOCKSTEP_HD BarrierDistance distance_to_barrier(const Barriers& barriers, Barrier::Kind kind,
                                                const Increment& increment) {
  const bool has_upper = barriers.upper.kind == kind;
  const bool is_lower = barriers.lower.kind == kind &&
                        (!has_upper || 2 * increment.from < barriers.lower.at + barriers.upper.at);
  if (!is_lower && !has_upper) {
    return {1, HUGE_VAL, HUGE_VAL};
  }
  const double at = is_lower ? barriers.lower.at : barriers.upper.at;
  const double inward = is_lower ? 1 : -1;
  const double scale = inward / increment.sigma;
  return {inward, std::fmax((increment.from - at) * scale, 1e-30), (increment.mean - at) * scale};
}

/// The distances to the nearer absorbing barrier and to the nearer reflecting barrier.
struct BarrierDistances {
  BarrierDistance absorber;
  BarrierDistance reflector;

  LOCKSTEP_HD BarrierDistances(const BarrierDistance& to_absorber,
                               const BarrierDistance& to_reflector)
      : absorber(to_absorber), reflector(to_reflector) {}
  LOCKSTEP_HD BarrierDistances(const Barriers& barriers, const Increment& increment)
      : absorber(distance_to_barrier(barriers, Barrier::Kind::absorbing, increment)),
        reflector(distance_to_barrier(barriers, Barrier::Kind::reflecting, increment)) {}
};

/// Samples how far a Brownian bridge between the distances `from` and `to` goes past the barrier,
/// from a standard exponential number. Pushing the end point back by this overshoot is an exact
/// reflection.
template <class Real>
LOCKSTEP_HD Real overshoot(Real from, Real to, Real exponential) {
  const Real depth = std::sqrt(std::fma(to - from, to - from, 2 * exponential)) - from - to;
  return 2 * from * to < exponential ? depth / 2 : 0;
}

/// Where a step ends, after any reflection.
struct Endpoint {
  double position;
  double distance;  ///< The distance from the absorbing barrier, in units of sigma.
  /// The probability that the bridge to this point touched the absorbing barrier.
  double hit_probability;
};

/// The end point for the normal number `xi`. The standard exponential number samples the
/// reflection.
LOCKSTEP_HD Endpoint endpoint_of(const Increment& increment, const BarrierDistances& distances,
                                 double xi, double exponential) {
  double offset = std::fma(increment.skew, std::fma(xi, xi, -1.0), xi);
  if (const BarrierDistance& reflector = distances.reflector; reflector.is_near()) {
    offset += reflector.inward *
              overshoot(reflector.from, reflector.mean + reflector.inward * offset, exponential);
  }
  const double distance = distances.absorber.mean + distances.absorber.inward * offset;
  double hit_probability = distance > 0 ? 0 : 1;
  if (distance > 0 && distances.absorber.is_near()) {
    hit_probability = math::exp(-2 * distances.absorber.from * distance);
  }
  return {std::fma(increment.sigma, offset, increment.mean), distance, hit_probability};
}

/// The fraction of the step at which a straight line crosses the absorbing barrier. An end point on
/// the allowed side is first mirrored in the barrier.
LOCKSTEP_HD double linear_crossing_time(double from, double distance) {
  return from / (from + std::abs(distance));
}

/// Samples the fraction t of the step at which a Brownian bridge first touches the absorbing
/// barrier, given that it does. The ratio t / (1 - t) has an inverse Gaussian distribution, which
/// is sampled by the method of Michael, Schucany and Haas.
LOCKSTEP_HD double sample_crossing_time(double from, double distance, double normal,
                                        double uniform) {
  const double to = std::abs(distance);
  const double k = normal * normal / (2 * from);
  const double far = to + k + std::sqrt(k * (2 * to + k));
  return from / (from + (uniform * (far + to) <= far ? far : to * to / far));
}

}  // namespace lockstep::inflation::detail
