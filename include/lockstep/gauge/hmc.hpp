/// Hybrid Monte Carlo (Duane, Kennedy, Pendleton and Roweth, 1987).
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "lockstep/gauge/dynamics.hpp"
#include "lockstep/gauge/integrator.hpp"

namespace lockstep::gauge {

/// For a nested integrator, `integrator` and `steps` describe the outermost level.
struct HmcSettings {
  io::Setting<Integrator> integrator = io::Default(Integrator::omelyan4);
  /// The length of a trajectory, in molecular-dynamics time.
  io::Setting<double> length = io::Default(1);
  /// The integrator's steps in a trajectory. 0 stands for `default_steps`.
  io::Setting<int> steps = io::Default(0);
  io::Setting<std::uint64_t> seed = io::Default(1);
};

/// The number of steps with which about nine trajectories in ten are accepted. It comes from a fit
/// to the measured energy errors of the gauge action on one level.
int default_steps(const Theory& theory, Integrator integrator, double length);

/// The outcome of one trajectory.
struct Trajectory {
  double plaquette = 0;  ///< The mean plaquette after the Metropolis test.
  double delta_h = 0;
  bool accepted = false;
  bool warm_up = false;  ///< Whether it was accepted without the Metropolis test.
};

/// How far a trajectory that is run forwards and then back misses its start.
struct Reversibility {
  double delta_h = 0;  ///< The change of the Hamiltonian, without its sign.
  double links = 0;    ///< The largest change of a real or imaginary part of a link's entry.
};

class Hmc {
 public:
  /// `dynamics` must hold `theory`, and outlive this object. If its action has several levels,
  /// `inner_levels` describes all but the outermost, from level 0 on. Throws an `InputError` if
  /// their number is wrong.
  Hmc(Dynamics& dynamics, const Theory& theory, const HmcSettings& settings,
      std::vector<IntegratorLevel> inner_levels = {});

  /// Runs trajectory number `index`, which selects its random numbers.
  ///
  /// Far from equilibrium the integrator's error grows with the volume, not its square root, and
  /// the Metropolis test would reject for ever. So with `may_warm_up`, a trajectory skips the test
  /// if it moves far more energy between links and momenta than one in equilibrium could.
  ///
  /// If a term of the action throws, the links are left as they were before the trajectory.
  Trajectory update(std::uint64_t index, bool may_warm_up = false);

  /// Runs trajectory number `index` forwards and back, and then restores the links. `ranks` are
  /// those of the dynamics.
  Reversibility check_reversibility(const comm::Communicator& ranks, std::uint64_t index);

 private:
  /// Draws the momenta and the action's fields, and returns the energies before and after the
  /// moves.
  std::array<Energy, 2> run(std::uint64_t index, std::span<const Move> moves);

  Dynamics* dynamics_;
  double warm_up_energy_;
  std::uint64_t seed_;
  std::vector<Move> moves_;
};

}  // namespace lockstep::gauge
