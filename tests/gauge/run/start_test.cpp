/// What a run takes from its start, which noise it draws, and which files it leaves alone.
#include <filesystem>

#include "gauge/bridge.hpp"
#include "lockstep/error.hpp"
#include "lockstep/gauge/convert.hpp"
#include "lockstep/gauge/run.hpp"
#include "support/catch.hpp"

namespace lockstep::test {
namespace {

constexpr comm::Coords kTinyLattice{2, 2, 2, 4};

std::string links_in(const std::string& path) {
  return gauge::read_configuration(world(), path).configuration.digest(world()).hex();
}

TEST_CASE("a run from a kept configuration takes its physics, and goes on to the chain's bits",
          "[gauge]") {
  const Scratch scratch;
  const auto [format, ending] = GENERATE(std::pair{gauge::SaveFormat::hdf5, "h5"},
                                         std::pair{gauge::SaveFormat::nersc, "nersc"},
                                         std::pair{gauge::SaveFormat::ildg, "ildg"});
  gauge::RunSettings parent = GENERATE(
      gauge::RunSettings{
          .theory = {.size = kTinyLattice, .beta = 2.6, .c0 = gauge::kIwasaki},
          .hmc = {.integrator = gauge::Integrator::omelyan2, .length = 0.3, .seed = 9}},
      gauge::RunSettings{.theory = {.group = gauge::Group::su2, .size = kTinyLattice, .beta = 2.2},
                         .precision = gauge::Precision::fp32,
                         .overrelax = 1});
  parent.start = "hot";
  parent.updates = 6;
  parent.save_every = 2;
  parent.save_format = format;
  parent.checkpoints.output = scratch / "parent.h5";
  const gauge::RunResult whole = gauge::run(world(), parent);

  std::string notices;
  const gauge::RunResult second =
      gauge::run(world(),
                 {.start = scratch / "parent.000002." + ending,
                  .updates = 2,
                  .checkpoints = {.output = scratch / "second.h5"}},
                 {.notify = [&](const std::string& notice) { notices += notice; }});
  CHECK(second.settings.theory.c0 == parent.theory.c0);
  check_mentions(notices, "takes beta " + io::to_text(*parent.theory.beta));
  CHECK(links_in(scratch / "second.h5") == links_in(scratch / "parent.000004." + ending));

  gauge::convert(world(), {.from = scratch / "second.h5", .to = scratch / "second.ildg"});
  gauge::run(world(), {.start = scratch / "second.ildg",
                       .updates = 1,
                       .checkpoints = {.output = scratch / "third.h5"}});
  const gauge::RunResult third = gauge::run(
      world(), {.updates = 2, .checkpoints = {.output = scratch / "third.h5", .resume = true}});
  CHECK(third.history.plaquette.back() == whole.history.plaquette.back());
  CHECK(links_in(scratch / "third.h5") == links_in(scratch / "parent.h5"));
}

TEST_CASE("what is given wins over the start, even at its default", "[gauge]") {
  const Scratch scratch;
  const std::string start = scratch / "parent.h5";
  gauge::run(world(), {.theory = {.size = kTinyLattice, .beta = 2.6, .c0 = gauge::kIwasaki},
                       .updates = 1,
                       .checkpoints = {.output = start}});
  const gauge::RunSettings wilson =
      gauge::run(world(),
                 {.theory = {.beta = 6, .c0 = gauge::kWilson}, .start = start, .updates = 0})
          .settings;
  CHECK((wilson.theory.beta == 6 && wilson.theory.c0 == 1 &&
         wilson.update == gauge::Update::heatbath));
  const gauge::RunSettings finer =
      gauge::run(world(), {.theory = {.beta = 30}, .start = start, .updates = 0}).settings;
  CHECK(finer.theory.c0 == gauge::kIwasaki);
  CHECK(finer.hmc.steps == gauge::default_steps(finer.theory, gauge::Integrator::omelyan4, 1));
}

/// Of the changes from one update to the next, which follow the noise most closely.
double step_correlation(const gauge::RunResult& left, const gauge::RunResult& right) {
  const std::vector<double>& a = left.history.plaquette;
  const std::vector<double>& b = right.history.plaquette;
  double ab = 0;
  double aa = 0;
  double bb = 0;
  for (std::size_t i = 20; i < a.size(); ++i) {
    ab += (a[i] - a[i - 1]) * (b[i] - b[i - 1]);
    aa += (a[i] - a[i - 1]) * (a[i] - a[i - 1]);
    bb += (b[i] - b[i - 1]) * (b[i] - b[i - 1]);
  }
  return ab / std::sqrt(aa * bb);
}

TEST_CASE("a scan, another start and a branch draw noise of their own", "[gauge]") {
  constexpr std::uint64_t kUpdates = 1000;
  const Scratch scratch;
  const comm::Context lone = alone(1);
  const std::string stem = scratch / std::to_string(world().ranks().rank());
  const auto run_at = [&](double beta, const std::string& start, const std::string& output = "") {
    return gauge::run(lone, {.theory = {.group = gauge::Group::su2,
                                        .size = {4, 1, 1, 4},
                                        .beta = beta,
                                        .geometry = {2}},
                             .start = start,
                             .updates = kUpdates,
                             .save_every = output.empty() ? 0 : kUpdates / 2,
                             .checkpoints = {.output = output},
                             .overrelax = 0});
  };
  const gauge::RunResult parent = run_at(8, "cold", stem + ".h5");
  const double limit = 4 * std::sqrt(1.5 / kUpdates);
  CHECK(run_at(8, "cold").digest == parent.digest);
  CHECK(std::abs(step_correlation(parent, run_at(8.1, "cold"))) < limit);
  CHECK(std::abs(step_correlation(parent, run_at(8, "hot"))) < limit);
  CHECK(std::abs(step_correlation(parent, run_at(8, stem + ".h5"))) < limit);
  CHECK(std::abs(step_correlation(run_at(8.1, stem + ".000500.h5"),
                                  run_at(8.1, stem + ".001000.h5"))) < limit);
}

TEST_CASE("kept configurations of another run are set aside or refused, and never replaced",
          "[gauge]") {
  const Scratch scratch;
  const auto [format, ending] = GENERATE(std::pair{gauge::SaveFormat::hdf5, "h5"},
                                         std::pair{gauge::SaveFormat::openqcd, "openqcd"});
  gauge::RunSettings settings{.theory = {.size = kTinyLattice},
                              .updates = 3,
                              .save_every = 1,
                              .save_format = format,
                              .checkpoints = {.output = scratch / "run.h5", .every = 2}};
  const std::string last = std::string("run.000003.") + ending;
  gauge::run(world(), settings);
  const std::string earlier = read_file(scratch / last);

  // Its own are ahead of the checkpoint after a kill.
  world().ranks().on_root(
      [&] { std::filesystem::rename(scratch / "run.h5.previous", scratch / "run.h5"); });
  settings.checkpoints = {.output = scratch / "run.h5", .resume = true};
  CHECK(gauge::run(world(), settings).effort.resumed_at == 2);

  settings.theory.beta = 5;
  settings.updates = 2;
  settings.checkpoints = {.output = scratch / "run.h5", .overwrite = true};
  gauge::run(world(), settings);
  CHECK(!std::filesystem::exists(scratch / last));
  CHECK(read_file(scratch / "run.earlier/" + last) == earlier);

  world().ranks().barrier();
  scratch.write(last, earlier);
  settings.updates = 3;
  settings.checkpoints = {.output = scratch / "run.h5", .resume = true};
  check_mentions(message_of<InputError>([&] { gauge::run(world(), settings); }),
                 last + ": already exists, and is not this run's");
  CHECK(read_file(scratch / last) == earlier);
}

}  // namespace
}  // namespace lockstep::test
