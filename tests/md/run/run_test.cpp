/// Tests runs and minimisations with their output files and checkpoints.
#include "lockstep/md/run.hpp"

#include <cstring>
#include <numeric>

#include "lockstep/error.hpp"
#include "md/forces/reference.hpp"
#include "support/catch.hpp"
#include "support/harness.hpp"

namespace lockstep::test {
namespace {

constexpr int kRunAtoms = 70;

md::RunSettings recorded_run(const Scratch& folder, std::uint64_t steps, bool resume = false) {
  return {.job = {.molecule = helix(kRunAtoms),
                  .state = folder / "end.xml",
                  .checkpoints = {.output = folder / "run.h5", .every = 7, .resume = resume}},
          .steps = steps,
          .report_every = 4,
          .trajectory_every = 3,
          .log = folder / "log.csv",
          .trajectory = folder / "run.dcd"};
}

/// The bodies of a Fortran file's records.
std::vector<std::string> records_of(std::string_view bytes) {
  std::vector<std::string> records;
  while (!bytes.empty()) {
    std::uint32_t size = 0;
    std::memcpy(&size, bytes.data(), 4);
    REQUIRE(bytes.substr(4 + size, 4) == bytes.substr(0, 4));
    records.emplace_back(bytes.substr(4, size));
    bytes.remove_prefix(size + 8);
  }
  return records;
}

template <class T>
T word_of(const std::string& record, std::size_t place) {
  T value{};
  std::memcpy(&value, &record.at(4 * place), 4);
  return value;
}

struct Stopped {};

TEST_CASE("a run's files hold its frames, reports and end", "[md]") {
  const Scratch folder;
  const md::RunResult result = run(world(), recorded_run(folder, 12));
  const std::vector<std::string> records = records_of(read_file(folder / "run.dcd"));
  REQUIRE(records.size() == 3 + 4 * 3);
  CHECK(records[0].starts_with("CORD"));
  CHECK(word_of<int>(records[0], 1) == 4);
  CHECK(word_of<int>(records[0], 3) == 3);
  check_near(word_of<float>(records[0], 10) * 0.04888821, 0.002, 1e-9);
  CHECK(word_of<int>(records[2], 0) == kRunAtoms);
  check_near(word_of<float>(records[13], 9), 10 * result.end.state.positions[3 * 9 + 1], 1e-5);

  CHECK(result.history.step == std::vector<double>{0, 4, 8, 12});
  check_near(result.history.potential[3],
             plain::energy(result.end.system, result.end.state.positions).total(), 1e-2);
  check_mentions(read_file(folder / "log.csv"), "\n12,0.024,");
}

TEST_CASE("a stopped run goes on to the same files, on other ranks", "[md][exchange]") {
  const Scratch whole;
  const md::RunResult expected = run(world(), recorded_run(whole, 24));

  // The frames of steps 9 and 12 are written after the last checkpoint.
  const Scratch parts;
  const auto stop_at_12 = [](const io::Progress& progress) {
    if (progress.done == 12) {
      throw Stopped{};
    }
  };
  const comm::Context single = alone();
  if (world().ranks().is_root()) {
    CHECK_THROWS_AS(run(single, recorded_run(parts, 24), {.progress = stop_at_12}), Stopped);
  }
  world().ranks().barrier();
  CHECK(run(world(), recorded_run(parts, 17, true)).effort.resumed_at == 7);
  const md::RunResult resumed = run(world(), recorded_run(parts, 24, true));
  CHECK(resumed.digest == expected.digest);
  CHECK(resumed.frames == 8);
  for (const char* name : {"run.dcd", "log.csv", "end.xml"}) {
    CHECK(read_file(parts / name) == read_file(whole / name));
  }
}

TEST_CASE("resuming refuses changed physics, and a trajectory that isn't the run's", "[md]") {
  const Scratch folder;
  run(world(), recorded_run(folder, 9));
  const std::string frames = read_file(folder / "run.dcd");
  const auto refuses = [&](const std::function<void(md::RunSettings&)>& change,
                           const std::string& cause) {
    md::RunSettings settings = recorded_run(folder, 12, true);
    change(settings);
    check_mentions(message_of<InputError>([&] { run(world(), settings); }), cause);
  };
  refuses([](md::RunSettings& settings) { settings.integration.dt = 0.001; }, "dt");
  refuses([](md::RunSettings& settings) { settings.job.molecule = helix(kRunAtoms, 2); },
          "the inputs differ in their");
  refuses([](md::RunSettings& settings) { settings.steps = 8; }, "already holds 9 steps");
  refuses([](md::RunSettings& settings) { settings.trajectory_every = 2; },
          "a frame every 3 steps");
  refuses([](md::RunSettings& settings) { settings.job.checkpoints.resume = false; },
          "already exists");
  CHECK(read_file(folder / "run.dcd") == frames);
  world().ranks().barrier();
  folder.write("run.dcd", frames.substr(0, frames.size() - 10));
  refuses([](md::RunSettings&) {}, "doesn't hold the 3 frames");
}

TEST_CASE("a resumed run leaves alone the files that aren't its own", "[md]") {
  const Scratch folder;
  const Scratch other;
  run(world(), recorded_run(folder, 6));
  other.write("run.h5", read_file(folder / "run.h5"));
  run(world(), recorded_run(folder, 12, true));
  const std::string frames = read_file(folder / "run.dcd");

  md::RunSettings branch = recorded_run(other, 9, true);
  branch.log = folder / "log.csv";
  check_mentions(message_of<InputError>([&] { run(world(), branch); }), "was copied");
  branch.log = other.write("log.csv", "somebody's table");
  check_mentions(message_of<InputError>([&] { run(world(), branch); }), "is not this run's");
  branch.log = other / "new.csv";
  branch.job.state = other.write("end.xml", "somebody's state");
  check_mentions(message_of<InputError>([&] { run(world(), branch); }), "is not this run's");
  branch.job.state = other / "new.xml";
  branch.trajectory = folder / "run.dcd";
  check_mentions(message_of<InputError>([&] { run(world(), branch); }), "the copy's trajectory");
  branch.trajectory = other / "new.dcd";
  CHECK(run(world(), branch).frames == 1);
  CHECK(read_file(folder / "run.dcd") == frames);
}

TEST_CASE("a run that may replace a state still may, once it is resumed", "[md]") {
  const Scratch folder;
  folder.write("end.xml", "an earlier run's");
  md::RunSettings settings = recorded_run(folder, 12);
  settings.job.checkpoints.overwrite = true;
  const auto stop_late = [](const io::Progress& progress) {
    if (progress.done > 7) {
      throw Stopped{};
    }
  };
  CHECK_THROWS_AS(run(world(), settings, {.progress = stop_late}), Stopped);
  CHECK(run(world(), recorded_run(folder, 12, true)).effort.resumed_at == 7);
  check_mentions(read_file(folder / "end.xml"), "stepCount=\"12\"");
}

TEST_CASE("a minimisation has the same bits on any ranks, and across a resume", "[md][exchange]") {
  const Scratch folder;
  md::MinimizeSettings settings{.job = {.molecule = helix(kRunAtoms)}, .steps = 8};
  const md::MinimizeResult expected = minimize(alone(), settings);
  CHECK(expected.energy.total() < expected.start.total());
  settings.job.checkpoints = {.output = folder / "min.h5", .resume_or_start = true};
  settings.steps = 3;
  CHECK(minimize(world(), settings).digest != expected.digest);
  settings.steps = 8;
  CHECK(minimize(world(), settings).digest == expected.digest);
}

TEST_CASE("a minimisation goes on in double precision for a tight tolerance", "[md][exchange]") {
  const Scratch folder;
  md::MinimizeSettings settings{.job = {.molecule = helix(7)}, .tolerance = 1e-7};
  const md::MinimizeResult whole = minimize(alone(), settings);
  CHECK((whole.precision == md::Precision::fp64 && whole.rms_force <= 1e-7));
  CHECK(whole.warnings.empty());
  check_near(whole.energy.total(),
             plain::energy(whole.end.system, whole.end.state.positions).total(), 1e-9);

  // It stops once before the switch, and once after it.
  settings.job.checkpoints = {.output = folder / "min.h5", .resume_or_start = true};
  settings.tolerance = 1;
  CHECK(minimize(world(), settings).precision == md::Precision::mixed);
  settings.tolerance = 1e-7;
  settings.steps = whole.status.iterations - 3;
  CHECK(minimize(world(), settings).warnings.size() == 1);
  settings.steps = 10'000;
  const md::MinimizeResult resumed = minimize(world(), settings);
  CHECK(resumed.effort.resumed_at == whole.status.iterations - 3);
  CHECK(resumed.digest == whole.digest);
  CHECK(resumed.status.evaluations == whole.status.evaluations);

  const md::MinimizeResult mixed = md::minimize(
      alone(),
      {.job = {.molecule = helix(7)}, .precision = md::Precision::mixed, .tolerance = 1e-7});
  CHECK((mixed.precision == md::Precision::mixed && mixed.warnings.size() == 1));
}

TEST_CASE("a trajectory that would be empty gets the last frame, until the run goes on", "[md]") {
  const Scratch folder;
  const md::RunResult result = run(world(), recorded_run(folder, 2));
  const std::vector<std::string> records = records_of(read_file(folder / "run.dcd"));
  CHECK(result.frames == 1);
  REQUIRE(records.size() == 3 + 3);
  CHECK((word_of<int>(records[0], 1) == 1 && word_of<int>(records[0], 2) == 2));
  check_near(word_of<float>(records[3], 9), 10 * result.end.state.positions[27], 1e-5);

  const Scratch whole;
  run(world(), recorded_run(whole, 6));
  run(world(), recorded_run(folder, 6, true));
  CHECK(read_file(folder / "run.dcd") == read_file(whole / "run.dcd"));
}

/// Free atoms from nearly at rest, whose temperature rises as 300 (1 - exp(-2 friction t)).
md::RunSettings warming_gas(double friction) {
  md::Molecule gas{{.atoms = std::vector(32, md::Atom{40}), .remove_motion_every = 0}};
  gas.state.positions.resize(96);
  gas.state.velocities.assign(96, 1e-6);
  std::iota(gas.state.positions.begin(), gas.state.positions.end(), 0);
  return {.job = {.molecule = gas},
          .integration = {.friction = friction},
          .steps = 2000,
          .report_every = 2};
}

TEST_CASE("averages leave out the way to equilibrium, or there are none", "[md]") {
  md::RunSettings settings = warming_gas(25);
  const md::RunResult settled = run(alone(), settings);
  CHECK((settled.discarded >= 40 && settled.discarded <= 1000));
  CHECK(settled.warnings.empty());
  check_near(settled.temperature.mean, 300, 4 * settled.temperature.error);
  settings.discard = 0;
  CHECK(run(alone(), settings).discarded == 0);

  // Drawn velocities hide nothing here, but a minimum's potential energy would take as long.
  settings = warming_gas(5);
  settings.velocities = md::Velocities::thermal;
  CHECK(run(alone(), settings).discarded >= 600);

  const md::RunResult warming = run(alone(), warming_gas(0.05));
  CHECK(warming.discarded == 2000);
  CHECK(std::isnan(warming.temperature.mean));
  CHECK(warming.warnings.size() == 1);

  // Nothing drifts here, but the thermostat has had no time to act.
  settings = warming_gas(0.05);
  settings.velocities = md::Velocities::thermal;
  CHECK(std::isnan(run(alone(), settings).temperature.mean));
  settings.discard = 0;
  const md::RunResult told = run(alone(), settings);
  CHECK((std::isnan(told.temperature.error) && !told.temperature.reliable));
}

}  // namespace
}  // namespace lockstep::test
