/// Compares the integrators and the minimiser with closed forms and invariants.
#include <numeric>

#include "lockstep/error.hpp"
#include "lockstep/md/run.hpp"
#include "md/forces/reference.hpp"
#include "support/catch.hpp"
#include "support/harness.hpp"

namespace lockstep::test {
namespace {

md::State moved(const comm::Context& context, const md::Molecule& start,
                const md::Integration& integration, std::uint64_t steps) {
  md::Dynamics dynamics(context, start.system, integration, start.state);
  dynamics.advance(steps);
  return dynamics.state();
}

void check_constraints(const md::System& system, const md::State& state) {
  double worst = 0;
  for (const auto& [atoms, length] : system.constraints) {
    worst = std::max(worst,
                     std::abs(plain::distance(state.positions, atoms[0], atoms[1]) / length - 1));
  }
  CHECK(worst < 1e-11);
}

double momentum_along_x(const md::System& system, const md::State& state) {
  double sum = 0;
  for (std::size_t atom = 0; atom < system.atoms.size(); ++atom) {
    sum += system.atoms[atom].mass * state.velocities[3 * atom];
  }
  return sum;
}

TEST_CASE("leapfrog turns an oscillator by its exact angle", "[md]") {
  constexpr double kDt = 0.01;
  const double turn = 2 * std::asin(std::sqrt(2 * 400.0 / 8) * kDt / 2);
  const md::Molecule oscillator{
      {.atoms = {{.mass = 8}}, .restraints = {{{0}, {0, 0, 0}, 400}}, .remove_motion_every = 0},
      {{1, 0, 0}, {(1 - std::cos(turn)) / kDt, 0, 0}}};
  const md::State end = moved(
      alone(), oscillator,
      {.integrator = md::Integrator::verlet, .dt = kDt, .precision = md::Precision::fp64}, 333);
  check_near(end.positions[0], std::cos(333 * turn), 1e-11);
  check_near(end.time, 3.33, 1e-12);
}

TEST_CASE("the middle scheme samples a well's positions exactly, even at a long step", "[md]") {
  constexpr int kAtoms = 64;
  constexpr int kSamples = 200;
  constexpr double kStiffness = 500;
  md::Molecule gas{.system = {.remove_motion_every = 0}};
  for (int atom = 0; atom < kAtoms; ++atom) {
    gas.system.atoms.push_back({.mass = 2 + atom % 3 * 1.0});
    gas.system.restraints.push_back({{atom}, {3.0 * atom, 0, 0}, kStiffness});
    gas.state.positions.insert(gas.state.positions.end(), {3.0 * atom, 0, 0});
  }
  const comm::Context single = alone();
  md::Dynamics dynamics(single, gas.system, {.dt = 0.05, .temperature = 250, .friction = 30},
                        gas.state);
  double potential = 0;
  double temperature = 0;
  for (int i = 0; i < kSamples; ++i) {
    dynamics.advance(10);
    const md::Sample sample = dynamics.sample();
    potential += sample.potential.total() / kSamples;
    temperature += sample.temperature / kSamples;
  }
  const double four_errors = 4 * std::sqrt(2.0 / (3 * kAtoms * kSamples));
  check_near(potential / (1.5 * kAtoms * md::kBoltzmann * 250), 1, four_errors);
  check_near(temperature / 250, 1, four_errors);
}

TEST_CASE("constrained atoms have the thermostat's temperature, even at high friction", "[md]") {
  constexpr int kSamples = 300;
  const auto [system, state] = helix(40);
  const comm::Context single = alone();
  md::Dynamics dynamics(single, system, {.dt = 0.001, .friction = 500}, state);
  double temperature = 0;
  for (int i = 0; i < kSamples; ++i) {
    dynamics.advance(5);
    temperature += dynamics.sample().temperature / kSamples;
  }
  check_near(temperature / 300, 1, 4 * std::sqrt(2.0 / degrees_of_freedom(system) / kSamples));
}

TEST_CASE("Verlet keeps constraints and momentum, and its energy error falls as dt squared",
          "[md]") {
  auto [system, state] = helix(40);
  system.remove_motion_every = 0;
  const comm::Context single = alone();
  const auto energy_spread = [&](int split) {
    md::Dynamics dynamics(single, system,
                          {.integrator = md::Integrator::verlet,
                           .dt = 0.001 / split,
                           .precision = md::Precision::fp64},
                          state);
    const double momentum = momentum_along_x(system, dynamics.state());
    std::vector<double> totals;
    for (int i = 0; i < 30; ++i) {
      dynamics.advance(std::uint64_t{5} * split);
      const md::Sample sample = dynamics.sample();
      totals.push_back(sample.potential.total() + sample.kinetic);
    }
    check_constraints(system, dynamics.state());
    check_near(momentum_along_x(system, dynamics.state()), momentum, 1e-9);
    return std::ranges::max(totals) - std::ranges::min(totals);
  };
  check_near(energy_spread(1) / energy_spread(2), 4, 0.5);
}

TEST_CASE("the centre of mass is stopped when due, and an atom without mass stays", "[md]") {
  md::Molecule start = helix(40);
  start.state.velocities.assign(120, 1);
  start.state.step = 1;
  start.system.remove_motion_every = 4;
  const md::Integration verlet{.integrator = md::Integrator::verlet, .dt = 0.001};
  CHECK(momentum_along_x(start.system, moved(world(), start, verlet, 3)) > 100);
  check_near(momentum_along_x(start.system, moved(world(), start, verlet, 4)), 0, 1e-4);

  start.system.atoms[0].mass = 0;
  const md::State end = moved(world(), start, {}, 5);
  CHECK(
      std::equal(end.positions.begin(), end.positions.begin() + 3, start.state.positions.begin()));
  CHECK(end.positions[3] != start.state.positions[3]);
}

TEST_CASE("a trajectory has the same bits on any ranks, however its steps are grouped",
          "[md][exchange][kernels]") {
  const md::Molecule start = helix(170);
  for (const md::Integration& integration :
       {md::Integration{},
        {.integrator = md::Integrator::verlet, .precision = md::Precision::fp64}}) {
    const md::State whole = moved(world(), start, integration, 45);
    check_constraints(start.system, whole);

    const comm::Context single = alone(3);
    md::Dynamics rest(single, start.system, integration, moved(single, start, integration, 7));
    rest.advance(18);
    CHECK(rest.sample().temperature > 100);
    rest.advance(20);
    CHECK(rest.state().positions == whole.positions);
    CHECK(rest.state().velocities == whole.velocities);
  }
  CHECK(moved(world(), start, {.seed = 2}, 1).positions != moved(world(), start, {}, 1).positions);
}

TEST_CASE("an overflow or a NaN names its atom and its step", "[md][exchange]") {
  // Atoms 40 and 41 fly at each other, 1/64 nm a step, and meet after 25 steps.
  md::Molecule gas{
      .system = {.atoms = std::vector(42, md::Atom{.mass = 1e12}), .remove_motion_every = 0}};
  for (int atom = 0; atom < 42; ++atom) {
    gas.state.positions.insert(gas.state.positions.end(),
                               {atom == 41 ? 40 + 25.0 / 64 : atom, 0, 0});
    gas.state.velocities.insert(gas.state.velocities.end(), {atom == 41 ? -1.0 : 0.0, 0, 0});
  }
  const auto failure = [&] {
    return message_of<Error>(
        [&] { moved(world(), gas, {.integrator = md::Integrator::verlet, .dt = 1.0 / 64}, 45); });
  };
  check_mentions(failure(), "in step 26, the force on atom 40 (counted from 0) is NaN");
  gas.system.exceptions = {{{40, 41}, 0, 0.1, 100}};
  check_mentions(failure(), "in step 23, the force on atom 40 (counted from 0) overflows");
}

TEST_CASE("memory grows linearly with the atoms", "[md]") {
  const auto peak = [](int atoms) {
    const comm::Context single = alone();
    const auto [system, state] = helix(atoms);
    const md::Dynamics dynamics(single, system, {}, state);
    return static_cast<double>(single.device().peak_bytes());
  };
  check_near((peak(40'000) - peak(20'000)) / (peak(4000) - peak(2000)), 10, 0.2);
}

TEST_CASE("the minimiser finds a Lennard-Jones tetrahedron", "[md]") {
  const md::Molecule atoms{{.atoms = std::vector(4, md::Atom{40, 0, 0.34, 1})},
                           {{0, 0, 0, 0.1, 0, 0, 0.2, 0.4, 0, 0.2, 0.1, 0.5}}};
  const md::MinimizeResult result = md::minimize(
      alone(), {.job = {.molecule = atoms}, .precision = md::Precision::fp64, .tolerance = 1e-7});
  check_near(result.energy.total(), -6, 1e-12);
}

TEST_CASE("at a constrained minimum, the constraints bear all the force", "[md][kernels]") {
  const md::Molecule start = helix(19);
  const comm::Context single = alone();
  md::MinimizeResult result = md::minimize(
      single, {.job = {.molecule = start}, .precision = md::Precision::fp64, .tolerance = 1e-4});
  CHECK(result.status.stop == optimize::Stop::gradient);
  check_constraints(start.system, result.end.state);
  check_near(result.energy.total(), plain::energy(start.system, result.end.state.positions).total(),
             1e-9);

  // So nothing moves from rest, though the forces aren't zero.
  const std::vector<double> zeros(57);
  result.end.state.velocities = zeros;
  const md::State after =
      moved(single, result.end,
            {.integrator = md::Integrator::verlet, .precision = md::Precision::fp64}, 1);
  CHECK(largest_difference(after.velocities, zeros) < 1e-5);
  CHECK(largest_difference(evaluate(single, start.system, after.positions).forces, zeros) > 1);
}

}  // namespace
}  // namespace lockstep::test
