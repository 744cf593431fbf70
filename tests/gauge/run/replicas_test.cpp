/// Sets of chains, and streams of files, against single runs and closed forms.
#include "lockstep/gauge/replicas.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <set>

#include "lockstep/error.hpp"
#include "lockstep/gauge/ensemble.hpp"
#include "support/catch.hpp"
#include "support/harness.hpp"

namespace lockstep::test {
namespace {

gauge::ReplicaSettings small_set(std::uint64_t replicas, std::uint64_t updates,
                                 const std::string& output = "") {
  return {.run = {.theory = gauge::Theory{gauge::Group::u1, {8, 1, 1, 8}, 2, gauge::kWilson, {2}},
                  .updates = updates,
                  .checkpoints = {.output = output}},
          .replicas = replicas};
}

std::string set_refusal(const gauge::ReplicaSettings& settings) {
  return message_of<InputError>([&] { gauge::run_replicas(world(), settings); });
}

/// An observer that asks for a stop from the start.
io::Observer impatient() {
  return {.asks_to_stop = [] { return true; }};
}

TEST_CASE("a replica has the bits of a single run with its index and its beta",
          "[gauge][replicas][exchange]") {
  gauge::ReplicaSettings set{
      .run = {.theory = gauge::Theory{.size = {4, 4, 4, 4}},
              .update = GENERATE(gauge::Update::heatbath, gauge::Update::hmc),
              .updates = 2},
      .betas = {5.8, 5.5},
      .replicas = GENERATE(1, 3),
      .concurrent = 4};
  const gauge::ReplicaSetResult result = gauge::run_replicas(world(), set);
  REQUIRE(result.replicas.size() == 2 * set.replicas);
  std::set<std::uint64_t> digests;
  const comm::Context lone = alone();
  for (std::size_t place = 0; place < result.replicas.size(); ++place) {
    gauge::RunSettings single = set.run;
    single.theory.beta = set.betas[place / set.replicas];
    if (place % set.replicas > 0) {
      single.replica_index = place % set.replicas;
    }
    const gauge::RunResult expected = gauge::run(lone, single);
    CHECK(result.replicas[place].digest == expected.digest);
    CHECK(result.replicas[place].history.plaquette == expected.history.plaquette);
    digests.insert(expected.digest.value);
  }
  CHECK(digests.size() == result.replicas.size());
}

TEST_CASE("replicas together give the exact plaquette, with a smaller error", "[gauge][replicas]") {
  gauge::ReplicaSettings set = small_set(9, 300);
  set.run.theory.size = comm::Coords{12, 1, 1, 12};
  set.run.loops_every = 3;
  const gauge::ReplicaSetResult result = gauge::run_replicas(world(), set);
  const gauge::EnsembleAverages& all = result.ensembles.at(0);
  const double exact = std::cyl_bessel_i(1, 2) / std::cyl_bessel_i(0, 2);
  check_near(all.plaquette.mean, exact, 4 * all.plaquette.error);
  check_near(all.plaquette.error / result.replicas[0].plaquette.error, 1 / 3.0, 0.12);
  CHECK(all.plaquette.agreement > 1e-3);
  const gauge::LoopResult loops = all.loops.value_or(gauge::LoopResult{});
  REQUIRE(loops.streams == 9);
  check_near(loops.loops[1][1].mean, std::pow(exact, 4), 4 * loops.loops[1][1].error);
}

TEST_CASE("a set stops, grows and resumes on other ranks, to the same bits", "[gauge][replicas]") {
  const Scratch folder;
  const reduce::Digest whole = gauge::run_replicas(alone(), small_set(6, 30)).digest;
  gauge::ReplicaSettings set = small_set(5, 20, folder / "set.h5");
  check_mentions(message_of<Stopped>([&] { gauge::run_replicas(world(), set, impatient()); }),
                 "with 0 of 5 replicas done");

  // The replicas that haven't begun take the stored options.
  gauge::ReplicaSettings bare{
      .run = {.checkpoints = {.output = folder / "set.h5", .resume = true}}};
  const comm::Context lone = alone();
  world().ranks().on_root([&] { CHECK(gauge::run_replicas(lone, bare).replicas.size() == 5); });
  bare.replicas = 6;
  bare.run.updates = 30;
  const gauge::ReplicaSetResult grown = gauge::run_replicas(world(), bare);
  CHECK(grown.digest == whole);
  CHECK(grown.replicas[4].effort.resumed_at == 20);
  CHECK(grown.replicas[4].run_file == folder / "set.r004.h5");

  bare.replicas = 5;
  check_mentions(set_refusal(bare), "holds replica r005, which this job leaves out");
  bare.replicas = 7;
  bare.run.hmc.seed = 9;
  check_mentions(set_refusal(bare), "seed was 1 and is now 9");
  CHECK_FALSE(std::filesystem::exists(folder / "set.r006.h5"));
}

TEST_CASE("a set replaces another only when told to, and only if its options are good",
          "[gauge][replicas]") {
  const Scratch folder;
  gauge::ReplicaSettings set = small_set(5, 4, folder / "set.h5");
  set.run.discard = 9;
  check_mentions(set_refusal(set), "discard is 9");
  world().ranks().barrier();
  CHECK(folder.names().empty());
  world().ranks().barrier();

  gauge::run_replicas(world(), small_set(5, 4, folder / "set.h5"));
  const std::string before = read_file(folder / "set.r004.h5");
  check_mentions(set_refusal(small_set(5, 4, folder / "set.h5")), "already exists");
  set.run.checkpoints.overwrite = true;
  check_mentions(set_refusal(set), "discard is 9");
  set = small_set(5, 6, folder / "set.h5");
  set.run.checkpoints.overwrite = true;
  set.run.start = folder / "set.r004.h5";
  check_mentions(set_refusal(set), "is an input too");
  CHECK(read_file(folder / "set.r004.h5") == before);

  // The old set's last replicas must not be taken for the new one's.
  set.run.start = "hot";
  CHECK_THROWS_AS(gauge::run_replicas(world(), set, impatient()), Stopped);
  set.run.checkpoints = {.output = folder / "set.h5", .resume = true};
  const reduce::Digest resumed = gauge::run_replicas(world(), set).digest;
  set.run.checkpoints = {};
  CHECK(resumed == gauge::run_replicas(world(), set).digest);

  // Nor may a smaller set leave them where a pattern of names would find them.
  set.replicas = 2;
  set.run.checkpoints = {.output = folder / "set.h5", .overwrite = true};
  gauge::run_replicas(world(), set);
  CHECK_FALSE(std::filesystem::exists(folder / "set.r002.h5"));
  CHECK(std::filesystem::exists(folder / "set.earlier/set.r002.h5"));
}

TEST_CASE("a set that starts from a set goes on with each chain", "[gauge][replicas]") {
  const Scratch folder;
  gauge::run_replicas(world(), small_set(3, 5, folder / "first.h5"));
  const auto second = gauge::run_replicas(
      world(), {.run = {.start = folder / "first.h5", .updates = 4}, .replicas = 3});
  const auto whole = gauge::run_replicas(world(), small_set(3, 9));
  for (int i = 0; i < 3; ++i) {
    CHECK(second.replicas[i].history.plaquette.back() ==
          whole.replicas[i].history.plaquette.back());
  }
  const gauge::RunResult replay =
      gauge::run(world(), {.start = folder / "first.h5", .updates = 4, .replica_index = 2});
  CHECK(replay.digest == second.replicas[2].digest);

  // A scan takes the starts by their index. A replica that has none doesn't block the others for
  // good.
  gauge::ReplicaSettings scan{
      .run = {.start = folder / "first.h5",
              .updates = 4,
              .checkpoints = {.output = folder / "scan.h5", .resume_or_start = true}},
      .betas = {1, 2},
      .replicas = 4};
  check_mentions(set_refusal(scan), "first.r003.h5");
  scan.replicas = 3;
  CHECK(gauge::run_replicas(world(), scan).replicas[5].digest == replay.digest);
}

TEST_CASE("files are dealt to groups with the bits of one rank, and analysed as streams",
          "[gauge][replicas]") {
  const Scratch folder;
  gauge::ReplicaSettings set = small_set(2, 10, folder / "set.h5");
  set.run.discard = 2;
  set.run.save_every = 2;
  set.run.flow_every = 2;
  set.run.flow = {.step = 0.05, .until = 0.5};
  const gauge::FlowResult inline_flow =
      gauge::run_replicas(world(), set).ensembles.at(0).flow.value_or(gauge::FlowResult{});

  // The streams are interleaved, and each flow's end depends on those before it.
  gauge::EnsembleSettings files{.flow = gauge::FlowSettings{.step = 0.05, .reference = 0.02},
                                .discard = 1};
  for (int file = 0; file < 10; ++file) {
    files.paths.push_back(folder / fmt::format("set.r{:03}.{:06}.h5", file % 2, 2 + file / 2 * 2));
  }
  const auto flow_on = [&](const comm::Context& context) {
    return gauge::measure_files(context, files).flow.value_or(gauge::FlowResult{});
  };
  const gauge::FlowResult dealt = flow_on(world());
  CHECK(dealt.digest == flow_on(alone()).digest);
  CHECK(dealt.streams == 2);
  CHECK(dealt.configurations == 8);

  files.flow = set.run.flow;
  const stats::Estimate energy = flow_on(world()).energy.back();
  check_near(energy.mean, inline_flow.energy.back().mean, 1e-12);
  check_near(energy.error, inline_flow.energy.back().error, 1e-12);

  // A pattern of names puts each stream's new files in the middle of the list.
  std::ranges::sort(files.paths);
  const std::vector<std::string> all = files.paths;
  files.paths = {all[0], all[1], all[5], all[6]};
  files.checkpoints = {.output = folder / "flow.h5", .resume_or_start = true};
  flow_on(world());
  files.paths = all;
  CHECK(flow_on(world()).energy.back().error == energy.error);
}

}  // namespace
}  // namespace lockstep::test
