/// The integrators. Every rank moves every atom, which costs less than sending the results.
#pragma once

#include "lockstep/random/stream.hpp"
#include "md/clusters.hpp"
#include "md/force_kernels.hpp"

namespace lockstep::md {

/// Relative. Newton's method squares the error, so this costs little more than a loose one.
inline constexpr double kConstraintTolerance = 1e-12;
/// Starting positions that are this near to their constraints are left as they are.
inline constexpr double kStartTolerance = 1e-8;

/// Standard normal numbers for each atom's x, y and z, keyed by the atom and the step.
struct DrawNoise {
  int atoms;
  random::Stream stream;
  Vectors noise;
  Clock clock;

  [[nodiscard]] LOCKSTEP_HD int count() const { return 2 * atoms; }

  LOCKSTEP_HD void operator()(int i) const {
    const auto draw = static_cast<std::uint16_t>(i % 2);
    const auto [first, second] = stream.normals(
        {.index = static_cast<std::uint64_t>(i / 2), .step = clock.step(), .draw = draw});
    double* values = noise.values + std::ptrdiff_t{3} * (i / 2);
    if (draw == 0) {
      values[0] = first;
      values[1] = second;
    } else {
      values[2] = first;
    }
  }
};

/// Adds up the velocity of the centre of mass. Each item is a fixed set of atoms.
struct SumDrift {
  static constexpr int kAtomsEach = 8;

  int atoms;
  const double* mass_shares;
  Vectors velocities;
  reduce::Partials sum;

  [[nodiscard]] LOCKSTEP_HD int count() const { return exec::pieces(atoms, kAtomsEach); }

  LOCKSTEP_HD void operator()(int i) const {
    Vec part{};
    LOCKSTEP_UNROLL
    for (int k = 0; k < kAtomsEach; ++k) {
      const int atom = i + k * count();
      const int source = std::min(atom, atoms - 1);
      part = along(part, atom < atoms ? mass_shares[source] : 0, velocities[source]);
    }
    sum.add(0, part);
  }
};

/// Takes that sum, as what this step subtracts from each velocity.
struct TakeDrift {
  std::uint64_t every;  ///< 0: never.
  reduce::Partials sum;
  Vectors drift;
  Clock clock;

  [[nodiscard]] LOCKSTEP_HD int count() const { return every > 0 ? 1 : 0; }

  LOCKSTEP_HD void operator()(int /*i*/) const {
    const bool is_due = every == 1 || clock.step() % every == 0;
    const Vec velocity = sum.take<3>(0);
    drift.set(0, is_due ? velocity : Vec{});
  }
};

/// Kick, half a drift, the thermostat, and half a drift. Without the thermostat it is leapfrog.
struct Step {
  double dt;
  bool is_thermal;
  double damping;  ///< exp(-friction dt)
  double shake;    ///< The root of kT (1 - damping^2).
  ForceSource source;
  Vectors drift;
  Vectors noise;
  Vectors positions;
  Vectors velocities;

  template <class Body>
  LOCKSTEP_HD void operator()(const Body& body) const {
    typename Body::Set v = body.gather(velocities);
    typename Body::Set moves = body.gather(noise);
    const Vec common = drift[0];
    const typename Body::Set forces = source.take(body.atoms());
    body.each_atom([&](int a, int, double inverse_mass) {
      v[a] = inverse_mass > 0 ? along(v[a] - common, dt * inverse_mass, forces[a]) : Vec{};
    });
    if (is_thermal) {
      body.make_tangent(v);
    }
    body.each_atom([&](int a, int, double inverse_mass) {
      const Vec before = v[a];
      if (is_thermal) {
        v[a] = along(damping * before, shake * std::sqrt(inverse_mass), moves[a]);
      }
      moves[a] = dt / 2 * (before + v[a]);
    });
    const typename Body::Set free = moves;
    if (!body.constrain(moves, kConstraintTolerance)) {
      source.clock.fail(FaultKind::constraint, body.cluster.atoms[0]);
    }
    body.each_atom([&](int a, int atom, double) {
      velocities.set(atom, along(v[a], 1 / dt, moves[a] - free[a]));
      positions.set(atom, body.x[a] + moves[a]);
    });
  }
};

/// Ends a run of steps.
struct Tick {
  std::uint64_t* base;
  int steps;

  static LOCKSTEP_HD int count() { return 1; }
  LOCKSTEP_HD void operator()(int /*i*/) const { *base += steps; }
};

/// Moves the atoms onto their constraints.
struct Settle {
  Vectors positions;
  Clock clock;

  template <class Body>
  LOCKSTEP_HD void operator()(const Body& body) const {
    typename Body::Set moves{};
    if (!body.constrain(moves, kStartTolerance)) {
      clock.fail(FaultKind::constraint, body.cluster.atoms[0]);
    }
    body.each_atom([&](int a, int atom, double) {
      if (dot(moves[a], moves[a]) != 0) {
        positions.set(atom, body.x[a] + moves[a]);
      }
    });
  }
};

/// Turns standard normal numbers into thermal velocities that keep the constraints.
struct Thermalise {
  double kt;
  Vectors velocities;

  template <class Body>
  LOCKSTEP_HD void operator()(const Body& body) const {
    typename Body::Set v = body.gather(velocities);
    body.each_atom(
        [&](int a, int, double inverse_mass) { v[a] = std::sqrt(kt * inverse_mass) * v[a]; });
    body.make_tangent(v);
    body.each_atom([&](int a, int atom, double) { velocities.set(atom, v[a]); });
  }
};

/// Takes the forces, and adds up the kinetic energy a time `ahead` of the velocities.
struct AddKinetic {
  double ahead;
  ForceSource source;
  Vectors velocities;
  Shard shard;
  Energies energies;

  template <class Body>
  LOCKSTEP_HD void operator()(const Body& body) const {
    typename Body::Set v = body.gather(velocities);
    const typename Body::Set forces = source.take(body.atoms());
    body.each_atom([&](int a, int, double inverse_mass) {
      v[a] = along(v[a], ahead * inverse_mass, forces[a]);
    });
    body.make_tangent(v);  // Half of the thermostat's push along a link outlasts the step.
    body.each_atom([&](int a, int atom, double inverse_mass) {
      if (inverse_mass > 0 && shard.owns(atom)) {
        energies.add(kKinetic, dot(v[a], v[a]) / (2 * inverse_mass), atom);
      }
    });
  }
};

}  // namespace lockstep::md
