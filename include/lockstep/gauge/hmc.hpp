/// Hybrid Monte Carlo (Duane, Kennedy, Pendleton and Roweth, 1987).
#pragma once

#include <cstdint>
#include <vector>

#include "lockstep/gauge/dynamics.hpp"

namespace lockstep::gauge {

/// With 1, 2 and 5 force evaluations a step, and errors of order 2, 2 and 4.
enum class Integrator : std::uint8_t { leapfrog, omelyan2, omelyan4 };

std::string to_string(Integrator integrator);

inline constexpr int kMaxSteps = 1'000'000;

struct HmcSettings {
  io::Setting<Integrator> integrator = io::Default(Integrator::omelyan4);
  /// Of a trajectory, in molecular-dynamics time.
  io::Setting<double> length = io::Default(1);
  /// In a trajectory. 0 stands for `default_steps`.
  io::Setting<int> steps = io::Default(0);
  io::Setting<std::uint64_t> seed = io::Default(1);
};

/// Steps that accept about nine trajectories in ten, from a fit to measured energy errors.
int default_steps(const Theory& theory, Integrator integrator, double length);

/// The moves of one trajectory. They begin and end with a kick.
std::vector<Move> trajectory_moves(Integrator integrator, double length, int steps);

struct Trajectory {
  double plaquette = 0;  ///< Of the links that were kept.
  double delta_h = 0;
  bool accepted = false;
  bool warm_up = false;  ///< Accepted without the Metropolis test.
};

class Hmc {
 public:
  /// `dynamics` must outlive it, and hold `theory`.
  Hmc(Dynamics& dynamics, const Theory& theory, const HmcSettings& settings);

  /// Runs trajectory number `index`, which selects its random numbers.
  ///
  /// Far from equilibrium the integrator's error grows with the volume, not its square root, and
  /// the Metropolis test would reject for ever. So with `may_warm_up`, a trajectory skips the test
  /// if it moves far more energy between links and momenta than one in equilibrium could.
  Trajectory update(std::uint64_t index, bool may_warm_up = false);

 private:
  Dynamics* dynamics_;
  double warm_up_energy_;
  std::uint64_t seed_;
  std::vector<Move> moves_;
};

}  // namespace lockstep::gauge
