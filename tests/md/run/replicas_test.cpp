/// Tests sets of replicas against single runs.
#include "lockstep/md/replicas.hpp"

#include "lockstep/error.hpp"
#include "md/forces/reference.hpp"
#include "md/kernels/launch.hpp"
#include "support/catch.hpp"
#include "support/harness.hpp"

namespace lockstep::test {
namespace {

md::ReplicaSettings helix_set(std::uint64_t replicas, std::uint64_t steps) {
  return {.run = {.job = {.molecule = helix(30)}, .steps = steps, .report_every = 10},
          .replicas = replicas,
          .concurrent = 3};
}

TEST_CASE("each replica is the single run of its index, with files of its own", "[md][replicas]") {
  const Scratch folder;
  md::ReplicaSettings set = helix_set(5, 70);
  set.run.log = folder / "log.csv";
  set.run.trajectory = folder / "{}-frames.dcd";
  set.run.job.checkpoints.output = folder / "set.h5";
  CHECK_THROWS_AS(md::run_replicas(world(), set, {.asks_to_stop = [] { return true; }}), Stopped);
  const md::ReplicaSetResult result = md::run_replicas(
      world(), {.run = {.job = {.molecule = helix(30),
                                .checkpoints = {.output = folder / "set.h5", .resume = true}}},
                .concurrent = 2});
  REQUIRE(result.replicas.size() == 5);

  md::RunSettings single = helix_set(1, 70).run;
  CHECK(md::run(world(), single).digest == result.replicas[0].digest);
  single.replica_index = 4;
  single.log = folder / "single.csv";
  single.trajectory = folder / "single.dcd";
  CHECK(md::run(world(), single).digest == result.replicas[4].digest);
  CHECK(result.replicas[4].digest != result.replicas[0].digest);
  CHECK(read_file(folder / "log.r004.csv") == read_file(folder / "single.csv"));
  CHECK(read_file(folder / "r004-frames.dcd") == read_file(folder / "single.dcd"));
}

TEST_CASE("replicas branch off a state that a run left, and one goes on with it",
          "[md][replicas]") {
  md::ReplicaSettings set = helix_set(3, 20);
  md::RunSettings first = set.run;
  first.replica_index = 1;
  set.run.job.molecule = md::run(world(), first).end;
  const md::ReplicaSetResult result = md::run_replicas(world(), set);
  first.steps = 40;
  CHECK(result.replicas[1].digest == md::run(world(), first).digest);
  CHECK(result.replicas[0].digest != result.replicas[1].digest);
  CHECK(result.replicas[0].digest != result.replicas[2].digest);

  set.run.integration.integrator = md::Integrator::verlet;
  check_mentions(message_of<InputError>([&] { md::run_replicas(world(), set); }),
                 "the replicas would all be the same");
  set.run.velocities = md::Velocities::thermal;
  const md::ReplicaSetResult drawn = md::run_replicas(world(), set);
  CHECK(drawn.replicas[0].digest != drawn.replicas[1].digest);
}

TEST_CASE("kernels start early only where the code and the driver allow it", "[md]") {
  CHECK(md::allows_dependent_launch(90, 12030));
  CHECK_FALSE(md::allows_dependent_launch(90, 12020));
  CHECK_FALSE(md::allows_dependent_launch(80, 13000));
}

}  // namespace
}  // namespace lockstep::test
