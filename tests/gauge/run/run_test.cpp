/// A run's bits on every grid and across resumes, and its kept configurations.
#include "lockstep/gauge/run.hpp"

#include "gauge/bridge.hpp"
#include "lockstep/error.hpp"
#include "lockstep/gauge/files.hpp"
#include "support/catch.hpp"

namespace lockstep::test {
namespace {

using gauge::Group;
using gauge::Precision;
using gauge::RunSettings;

/// Coarse enough that some trajectories are rejected.
RunSettings short_run() {
  return {.theory = {Group::su3, {4, 3, 2, 5}, 5.5},
          .hmc = {.integrator = gauge::Integrator::leapfrog, .length = 1, .steps = 8, .seed = 3},
          .start = "cold",
          .updates = 12};
}

RunSettings saved_run(const std::string& path, std::uint64_t updates) {
  RunSettings settings = short_run();
  settings.updates = updates;
  settings.checkpoints = {.output = path, .resume = true};
  return settings;
}

std::string digest_of(const comm::Context& context, const RunSettings& settings) {
  return gauge::run(context, settings).digest.hex();
}

TEST_CASE("trajectories have the same bits on every grid and thread count", "[gauge][exchange]") {
  RunSettings settings = short_run();
  settings.theory = {GENERATE(Group::su2, Group::su3),
                     {5, 4, 4, 10},
                     2.5,
                     GENERATE(gauge::kWilson, gauge::kSymanzik)};
  settings.precision = GENERATE(Precision::fp64, Precision::fp32);
  settings.hmc.length = 0.1;
  settings.hmc.steps = 3;
  settings.start = "hot";
  settings.updates = 3;
  const gauge::RunResult lone = gauge::run(alone(1), settings);
  const std::string expected = lone.digest.hex();
  CHECK(lone.acceptance > 0);
  CHECK(digest_of(alone(3), settings) == expected);
  for (const comm::Coords& grid : all_grids(settings.theory.size)) {
    CAPTURE(*settings.theory.group, *settings.theory.c0, *settings.precision, grid);
    settings.split = {.grid = grid, .overlap_sites = 0};
    CHECK(digest_of(world(), settings) == expected);
  }
  settings.split = {.halo_everywhere = true};
  CHECK(digest_of(world(), settings) == expected);
  settings.split = {.halo_everywhere = true, .overlap_sites = 0};
  CHECK(digest_of(context_on(world().ranks().with_node_ranks(2)), settings) == expected);
  settings.split.remote_neighbours = true;
  CHECK(digest_of(world(), settings) == expected);
  settings.hmc.seed = settings.hmc.seed + 1;
  CHECK(digest_of(world(), settings) != expected);
}

TEST_CASE("a run resumed on other rank counts has the uninterrupted bits", "[gauge][exchange]") {
  const Scratch scratch;
  const Precision precision = GENERATE(Precision::fp64, Precision::fp32);
  RunSettings settings = short_run();
  settings.precision = precision;
  const gauge::RunResult whole = gauge::run(world(), settings);
  CHECK(std::ranges::count(whole.history.accepted, 0) > 0);
  CHECK(std::ranges::count(whole.history.accepted, 1) > 0);
  CHECK(whole.history.warm_up_updates > 1);

  const comm::Communicator& ranks = world().ranks();
  settings.checkpoints = {.output = scratch / "run.h5", .every = 5, .resume = true};
  for (const auto& [updates, count] :
       {std::pair{0, 2}, std::pair{1, 1}, std::pair{7, ranks.size()}, std::pair{11, 2}}) {
    const comm::Communicator some = ranks.split(ranks.rank() < count ? 0 : 1);
    settings.updates = updates;
    if (ranks.rank() < count) {
      gauge::run(context_on(some), settings);
    }
    ranks.barrier();
  }
  settings.updates = whole.history.size();
  const gauge::RunResult resumed = gauge::run(world(), settings);
  CHECK(resumed.effort.resumed_at == 11);
  CHECK(resumed.digest == whole.digest);
  CHECK(resumed.discarded == whole.discarded);
  CHECK(digest_of(world(), settings) == whole.digest.hex());
}

TEST_CASE("resuming refuses changed physics by name, and fills in what is left out", "[gauge]") {
  const Scratch scratch;
  gauge::run(world(), saved_run(scratch / "run.h5", 2));
  const std::string before = read_file(scratch / "run.h5");
  for (const auto& [name, value] :
       std::vector<std::pair<std::string, std::string>>{{"beta", "5.50001"},
                                                        {"group", "su2"},
                                                        {"size", "4,3,5,2"},
                                                        {"c0", "iwasaki"},
                                                        {"seed", "4"},
                                                        {"precision", "single"},
                                                        {"steps", "3"},
                                                        {"start", "hot"},
                                                        {"integrator", "omelyan2"}}) {
    RunSettings changed = saved_run(scratch / "run.h5", 4);
    const io::Parameters parameters = parameters_of(changed);
    std::ranges::find(parameters, name, &io::Parameter::name)->give(value, name);
    check_mentions(message_of<InputError>([&] { gauge::run(world(), changed); }), name + " was");
  }
  check_mentions(
      message_of<InputError>([&] { gauge::run(world(), saved_run(scratch / "run.h5", 1)); }),
      "already holds 2 updates");
  CHECK(read_file(scratch / "run.h5") == before);

  RunSettings bare{.updates = 12, .checkpoints = {.output = scratch / "run.h5", .resume = true}};
  bare.theory.beta = gauge::Theory().beta;
  check_mentions(message_of<InputError>([&] { gauge::run(world(), bare); }), "beta was 5.5");
  bare.theory = {};
  CHECK(digest_of(world(), bare) == digest_of(world(), short_run()));
}

TEST_CASE("kept configurations are the chain's, and keeping them changes no bit", "[gauge]") {
  const Scratch scratch;
  RunSettings settings = saved_run(scratch / "run.h5", 12);
  settings.checkpoints.resume = false;
  settings.save_every = 5;
  settings.save_format =
      GENERATE(gauge::SaveFormat::hdf5, gauge::SaveFormat::nersc, gauge::SaveFormat::ildg);
  const std::string ending =
      std::array{".h5", ".nersc", ".ildg"}.at(static_cast<int>(*settings.save_format));
  const gauge::RunResult result = gauge::run(world(), settings);
  CHECK(result.digest.hex() == digest_of(world(), short_run()));
  CHECK(scratch.names() ==
        std::vector<std::string>{"run.000005" + ending, "run.000010" + ending, "run.h5"});
  const auto plaquette = [&](const std::string& name) {
    return gauge::read_configuration(world(), scratch / name).observables.plaquette;
  };
  check_near(plaquette("run.000005" + ending), result.history.plaquette[4], 1e-14);
  check_near(plaquette("run.h5"), result.history.plaquette[11], 1e-14);

  settings.checkpoints = {.output = scratch / "run", .resume = true};
  check_mentions(message_of<InputError>([&] { gauge::run(world(), settings); }),
                 "run.000005" + ending + ": already exists");
}

TEST_CASE("a run starts from a file, which sets its group and size", "[gauge]") {
  const Scratch scratch;
  reference::Lattice whole(2, {4, 3, 2, 5}, 0.5, 1);
  RunSettings settings{.theory = {.group = Group::su3},
                       .hmc = {.length = 1e-6},
                       .start = scratch / "start",
                       .updates = 1};
  gauge::write_configuration(world(), settings.start, configuration_of(whole),
                             {.precision = Precision::fp32});
  const auto refusal = [&] {
    return message_of<InputError>([&] { gauge::run(world(), settings); });
  };
  check_mentions(refusal(), "has group su2 and size 4x3x2x5");
  settings.theory = {};
  check_mentions(refusal(), "doesn't state its beta; give --beta");
  settings.theory.beta = 6;
  const gauge::RunResult result = gauge::run(world(), settings);
  check_near(result.history.plaquette.at(0), whole.plaquette(), 1e-6);
  check_mentions(result.warnings.at(0), "doesn't state its action, so the run takes Wilson's");

  whole.links()[9] = whole.links()[9] * reference::Complex(0, 1);  // Unitary, with determinant -1.
  gauge::write_configuration(world(), settings.start, configuration_of(whole));
  check_mentions(refusal(), "away from SU(2)");
}

TEST_CASE("resuming knows the start file by its links", "[gauge]") {
  const Scratch scratch;
  gauge::run(world(), saved_run(scratch / "first.h5", 1));
  gauge::run(world(), saved_run(scratch / "other.h5", 2));
  RunSettings settings = saved_run(scratch / "run.h5", 1);
  settings.start = scratch / "first.h5";
  std::string notices;
  gauge::run(world(), settings, {.notify = [&](const std::string& notice) { notices += notice; }});
  check_mentions(notices, "starts afresh");

  settings.start = scratch.write("moved.h5", read_file(settings.start));
  CHECK(gauge::run(world(), settings).effort.resumed_at == 1);
  settings.start = scratch / "other.h5";
  check_mentions(message_of<InputError>([&] { gauge::run(world(), settings); }), "start was");
}

TEST_CASE("a run file of format version 1 opens whole", "[gauge]") {
  const Scratch scratch;
  const std::string path = scratch.write(
      "run.h5", read_file(environment("LOCKSTEP_TEST_FILES", LOCKSTEP_TEST_FILES) + "/run-v1.h5"));
  const gauge::LoadedFile file = gauge::read_configuration(world(), path);
  RunSettings settings{.checkpoints = {.output = path, .resume = true}};
  const gauge::RunResult result = gauge::run(world(), settings);
  CHECK(result.effort.resumed_at == 6);
  CHECK(result.settings.theory.beta == 2.3);
  CHECK(result.digest.hex() == "91959a418cf84048");
  check_near(file.observables.plaquette, result.history.plaquette.back(), 1e-14);

  settings.updates = 9;
  CHECK(gauge::run(world(), settings).history.polyakov_re.size() == 9);
}

}  // namespace
}  // namespace lockstep::test
