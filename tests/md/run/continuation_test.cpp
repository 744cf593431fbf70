/// Tests which settings a job inherits from its starting state, and when the job continues that
/// state's random numbers. A leg is one of several runs that continue each other.
#include <cmath>
#include <functional>
#include <numeric>

#include "lockstep/error.hpp"
#include "lockstep/md/run.hpp"
#include "md/forces/reference.hpp"
#include "md/formats/samples.hpp"
#include "md/formats/writers.hpp"
#include "support/catch.hpp"
#include "support/harness.hpp"

namespace lockstep::test {
namespace {

/// A first leg in which no setting has its default.
struct FirstLeg {
  Scratch folder;
  md::RunSettings settings{.job = {.inputs = {.system = folder.write("prmtop", kPrmtop),
                                              .coordinates = folder.write("inpcrd", kInpcrd),
                                              .amber = {.solvent = md::SolventModel::obc1,
                                                        .solute_dielectric = 2,
                                                        .solvent_dielectric = 70,
                                                        .salt = 0.2,
                                                        .surface = false,
                                                        .cutoff = 1.5,
                                                        .constrain_hydrogens = true,
                                                        .hydrogen_mass = 3},
                                              .restrain = "1, 2",
                                              .restraint_k = 900},
                                   .state = folder / "leg.xml",
                                   .checkpoints = {.output = folder / "leg.h5"}},
                           .integration = {.dt = 0.003,
                                           .temperature = 340,
                                           .friction = 4,
                                           .seed = 9,
                                           .precision = md::Precision::fp64},
                           .remove_motion = false,
                           .steps = 12};
  md::RunResult result = run(world(), settings);

  [[nodiscard]] md::Job next(const std::string& start) const {
    return {.inputs = {folder / "prmtop", folder / start}};
  }
};

TEST_CASE("a leg that states nothing goes on as the unbroken run does", "[md][exchange]") {
  const FirstLeg leg;
  md::RunSettings unbroken = leg.settings;
  unbroken.job = {.inputs = unbroken.job.inputs};
  unbroken.steps = 30;
  const reduce::Digest expected = run(world(), unbroken).digest;
  for (const char* start : {"leg.xml", "leg.h5"}) {
    std::string notes;
    const md::RunResult second =
        md::run(world(), {.job = leg.next(start), .steps = 18},
                {.notify = [&](const std::string& note) { notes += note; }});
    CHECK(second.digest == expected);
    for (const char* taken : {"--salt 0.2", "--temperature 340", "--dt 0.003", "reference"}) {
      check_mentions(notes, taken);
    }
  }
  CHECK(md::run(world(), {.job = {.molecule = leg.result.end}, .steps = 18}).digest == expected);
  unbroken.job.inputs.coordinates = leg.folder / "leg.xml";
  unbroken.steps = 18;
  CHECK(run(world(), unbroken).digest == expected);
}

TEST_CASE("energies and minimisations take their start's physics, and hand it on", "[md]") {
  const FirstLeg leg;
  const md::Energy expected = plain::energy(leg.result.end.system, leg.result.end.state.positions);
  CHECK(expected.restraints > 0);
  for (const char* start : {"leg.xml", "leg.h5"}) {
    check_near(md::single_point(world(), {leg.next(start).inputs}).energy.total(), expected.total(),
               1e-9);
  }
  md::MinimizeSettings descent{.job = leg.next("leg.h5"), .steps = 5};
  descent.job.state = leg.folder / "least.xml";
  descent.job.checkpoints.output = leg.folder / "least.h5";
  const md::MinimizeResult least = minimize(world(), descent);
  check_near(least.start.total(), expected.total(), 1e-8);
  for (const char* start : {"least.xml", "least.h5"}) {
    check_near(md::single_point(world(), {leg.next(start).inputs}).energy.total(),
               least.energy.total(), 1e-9);
  }
}

TEST_CASE("what is given overrides the start, also after a resume", "[md]") {
  const FirstLeg leg;
  md::RunSettings second{
      .job = leg.next("leg.xml"), .integration = {.temperature = 300}, .steps = 8};
  second.job.inputs.amber = {.salt = 0, .constrain_hydrogens = false};
  second.job.inputs.restrain = "none";
  const md::RunResult whole = run(world(), second);
  CHECK(whole.settings.integration.temperature == 300);
  CHECK(whole.settings.integration.friction == 4);
  CHECK(whole.settings.integration.dt == 0.001);  // The start's step needed its constraints.
  CHECK((whole.end.system.solvent.kappa == 0 && whole.end.system.cutoff == 1.5));
  CHECK(whole.end.system.restraints.empty());

  second.job.checkpoints.output = leg.folder / "second.h5";
  second.steps = 3;
  run(world(), second);
  md::RunSettings rest{.job = leg.next("leg.xml"), .steps = 8};
  rest.job.checkpoints = {.output = leg.folder / "second.h5", .resume = true};
  CHECK(run(world(), rest).digest == whole.digest);

  // The start's salt has no part in a vacuum, and was not asked for.
  md::Inputs vacuum = leg.next("leg.xml").inputs;
  vacuum.amber.solvent = md::SolventModel::none;
  CHECK(md::single_point(world(), {vacuum}).energy.solvent == 0);
}

/// Free atoms, whose velocities after a step with this much friction are the step's noise alone.
md::RunSettings noisy_gas(const md::State& start, std::uint64_t steps = 1) {
  const md::System gas{.atoms = std::vector(start.positions.size() / 3, md::Atom{40}),
                       .remove_motion_every = 0};
  return {.job = {.molecule = md::Molecule{gas, start}},
          .integration = {.friction = 1e5},
          .steps = steps};
}

double noise_correlation(const md::RunResult& left, const md::RunResult& right) {
  const std::vector<double>& a = left.end.state.velocities;
  const std::vector<double>& b = right.end.state.velocities;
  const auto dot = [](const std::vector<double>& u, const std::vector<double>& v) {
    return std::inner_product(u.begin(), u.end(), v.begin(), 0.0);
  };
  return dot(a, b) / std::sqrt(dot(a, a) * dot(b, b));
}

TEST_CASE("branches and foreign restarts get noise of their own", "[md]") {
  constexpr int kValues = 900;
  md::State start{std::vector<double>(kValues)};
  std::iota(start.positions.begin(), start.positions.end(), 0);
  const md::RunResult first = run(world(), noisy_gas(start));
  const md::RunResult second = run(world(), noisy_gas(first.end.state));
  CHECK(second.digest == run(world(), noisy_gas(start, 2)).digest);

  const double limit = 4 / std::sqrt(kValues);
  const std::vector<std::function<void(md::RunSettings&, md::Molecule&)>> changes{
      [](md::RunSettings& run, md::Molecule&) { run.integration.temperature = 301; },
      [](md::RunSettings& run, md::Molecule&) { run.integration.dt = 0.0011; },
      [](md::RunSettings& run, md::Molecule&) { run.integration.seed = 2; },
      [](md::RunSettings& run, md::Molecule&) { run.velocities = md::Velocities::thermal; },
      [](md::RunSettings&, md::Molecule& gas) { gas.system.atoms[0].mass = 39; },
      [](md::RunSettings&, md::Molecule& gas) { gas.state.positions[0] += 0.1; }};
  for (const auto& change : changes) {
    md::RunSettings branch = noisy_gas(first.end.state);
    md::Molecule gas = first.end;
    change(branch, gas);
    branch.job.molecule = gas;
    check_near(noise_correlation(run(world(), branch), second), 0, limit);
  }

  // A restart from another program is at step 0 again, as is a state whose count was reset.
  md::State restart = first.end.state;
  restart.step = 0;
  check_near(noise_correlation(run(world(), noisy_gas(restart)), first), 0, limit);
  restart.provenance = {};
  check_near(noise_correlation(run(world(), noisy_gas(restart)), first), 0, limit);
}

TEST_CASE("a run's options that have no effect are refused", "[md]") {
  using enum md::Integrator;
  const md::Molecule warm = md::run(world(), {.job = {.molecule = helix(9)}, .steps = 1}).end;
  const auto message = [&](md::RunSettings settings) {
    settings.job.molecule = warm;
    settings.steps = 1;
    return message_of<InputError>([&] { run(world(), settings); });
  };
  check_mentions(message({.integration = {.integrator = verlet, .friction = 1}}),
                 "--friction has no effect");
  check_mentions(message({.integration = {.integrator = verlet, .temperature = 350}}),
                 "--temperature has no effect");
  check_mentions(message({.integration = {.friction = 0, .seed = 5}}), "--seed has no effect");
  check_mentions(message({.integration = {.temperature = 0, .seed = 5}}), "--seed has no effect");
  check_mentions(message({.trajectory_every = 1000}), "--trajectory-every has no effect");
  check_mentions(message({.job = {.inputs = {.restrain = "all"}}}), "--restrain has no effect");
  check_mentions(message({.integration = {.integrator = verlet, .temperature = 300}}), "nothing");
  check_mentions(message({.integration = {.integrator = verlet, .temperature = 350},
                          .velocities = md::Velocities::thermal}),
                 "nothing");
}

TEST_CASE("velocities that are all zero are drawn, under Langevin only", "[md]") {
  md::State cold{std::vector<double>(900), std::vector<double>(900)};
  std::iota(cold.positions.begin(), cold.positions.end(), 0);
  md::RunSettings settings = noisy_gas(cold, 0);
  check_near(run(world(), settings).last.temperature, 300, 4 * 300 * std::sqrt(2.0 / 900));
  settings.velocities = md::Velocities::zero;
  CHECK(run(world(), settings).last.temperature == 0);
  settings = {
      .job = settings.job, .integration = {.integrator = md::Integrator::verlet}, .steps = 0};
  CHECK(run(world(), settings).last.temperature == 0);
}

}  // namespace
}  // namespace lockstep::test
