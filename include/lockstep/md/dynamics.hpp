/// Energies, forces and time steps. Every rank makes every call, and gets the whole result.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "lockstep/comm/context.hpp"
#include "lockstep/io/setting.hpp"
#include "lockstep/md/system.hpp"

namespace lockstep::md {

enum class Precision : std::uint8_t {
  mixed,  ///< Pairs in single precision, and all else in double.
  fp64
};

/// The potential energy.
struct Energy {
  double bonds = 0;
  double angles = 0;
  double torsions = 0;
  double nonbonded = 0;  ///< Coulomb and Lennard-Jones, with the exceptions.
  double solvent = 0;
  double restraints = 0;

  [[nodiscard]] double total() const {
    return bonds + angles + torsions + nonbonded + solvent + restraints;
  }
};

struct Evaluation {
  Energy energy;
  std::vector<double> forces;
};

/// At these very positions: constraints aren't applied. Throws an `InputError` that names the atom
/// if a force isn't finite.
Evaluation evaluate(const comm::Context& context, const System& system,
                    std::span<const double> positions, Precision precision = Precision::mixed);

/// In both, velocities are half a step behind positions.
enum class Integrator : std::uint8_t {
  langevin,  ///< The "middle" scheme of Zhang and others, J. Phys. Chem. A 123, 6056 (2019).
  verlet
};

struct Integration {
  io::Setting<Integrator> integrator = io::Default(Integrator::langevin);
  /// If it is left out, `usual_dt`.
  io::Setting<double> dt = io::Default(0.002);
  io::Setting<double> temperature = io::Default(300.0);
  io::Setting<double> friction = io::Default(1.0);  ///< In 1/ps.
  /// `Dynamics` keys its noise by this alone, and `run` by the physics and the start too.
  io::Setting<std::uint64_t> seed = io::Default(1);
  io::Setting<Precision> precision = io::Default(Precision::mixed);
};

/// The time step for those who give none, in ps: 0.002 if the system has constraints, and they
/// leave no bond to a hydrogen free, and otherwise 0.001.
double usual_dt(const System& system);

struct Sample {
  Energy potential;
  /// For Verlet, with the velocities taken half a step on, to the time of the positions.
  double kinetic = 0;
  double temperature = 0;
};

/// A system in motion on the device. The context must outlive it.
class Dynamics {
 public:
  /// Moves the atoms onto their constraints, unless they are within 1e-8 of them. If the state has
  /// no velocities, they are drawn at the temperature. So a state from `state()` goes on exactly.
  Dynamics(const comm::Context& context, const System& system, const Integration& integration,
           const State& start);
  Dynamics(Dynamics&&) noexcept;
  Dynamics& operator=(Dynamics&&) noexcept;
  ~Dynamics();

  /// Waits for the device once, at the end. The result doesn't depend on how steps are grouped.
  /// Throws an `Error` that names the atom and the step, if a force overflows or is NaN or a
  /// constraint can't be met; the state is then of no use.
  void advance(std::uint64_t steps);

  /// This costs an evaluation, and has no effect on later steps.
  [[nodiscard]] Sample sample();
  [[nodiscard]] State state() const;

 private:
  class Engine;
  std::unique_ptr<Engine> engine_;
};

}  // namespace lockstep::md
