/// Groups of ranks, the dealing of replicas, and replicas that take turns on one device.
#include "lockstep/comm/replicas.hpp"

#include <algorithm>
#include <numeric>
#include <random>

#include "lockstep/error.hpp"
#include "lockstep/exec/buffer.hpp"
#include "support/catch.hpp"
#include "support/harness.hpp"

namespace lockstep::test {
namespace {

TEST_CASE("a group keeps its ranks' devices, and sums over those ranks alone",
          "[replicas][exchange]") {
  const comm::Communicator& all = world().ranks();
  for (int count = 1; count <= all.size(); ++count) {
    const comm::Groups groups(world(), count);
    const comm::Context& own = groups.context();
    CHECK(&own.device() == &world().device());
    CHECK(own.ranks().size() == groups.size_of(groups.index()));
    CHECK(all.sum(own.ranks().is_root() ? 1 : 0) == static_cast<std::uint64_t>(count));
    const exec::Buffer<std::uint64_t> word(own.device(), std::vector<std::uint64_t>{1});
    own.sum_in_place(word.span());
    CHECK(word.download().front() == static_cast<std::uint64_t>(own.ranks().size()));
    CHECK(groups.broadcast(std::to_string(groups.index()), count - 1) == std::to_string(count - 1));
  }
}

TEST_CASE("no group is dealt more than its share and one replica", "[replicas]") {
  std::mt19937 random(5);
  for (int trial = 0; trial < 200; ++trial) {
    std::vector<double> costs(1 + random() % 60);
    std::ranges::generate(costs, [&] { return std::lognormal_distribution(0.0, 1.5)(random); });
    const std::vector<int> sizes(1 + random() % 9, 1);
    const std::vector<int> groups = comm::deal(costs, sizes);
    std::vector<double> loads(sizes.size());
    for (std::size_t i = 0; i < costs.size(); ++i) {
      loads.at(groups[i]) += costs[i];
    }
    // The last replica of the fullest group went to the emptiest, so no move of it would help.
    const auto fullest = std::ranges::max_element(loads) - loads.begin();
    double least = HUGE_VAL;
    for (std::size_t i = 0; i < costs.size(); ++i) {
      least = groups[i] == fullest ? std::min(least, costs[i]) : least;
    }
    CHECK(loads[fullest] - least <= std::ranges::min(loads) + 1e-9);
  }
  CHECK(comm::deal(std::vector{1.0, 5.0}, std::vector{1, 2}) == std::vector{0, 1});
}

TEST_CASE("each replica runs once, in a group that can hold it", "[replicas]") {
  const comm::Communicator& all = world().ranks();
  const std::size_t count = GENERATE(1, 2, 7);
  const comm::Replicas replicas(world(), std::vector<comm::ReplicaLoad>(count));
  CHECK(replicas.groups().count() == std::min(static_cast<int>(count), all.size()));
  std::vector<std::uint64_t> runs(count);
  replicas.run([&](std::size_t index, const comm::Context& own) {
    runs[index] += own.ranks().is_root() ? 1 : 0;
  });
  all.sum(runs);
  CHECK(runs == std::vector<std::uint64_t>(count, 1));

  const double more_than_a_rank = all.max(1.2 / world().memory_share({.device = 1}));
  const comm::Replicas large(
      world(), std::vector(count, comm::ReplicaLoad{.memory = {.device = more_than_a_rank}}));
  CHECK(large.groups().count() == std::clamp(all.size() / 2, 1, static_cast<int>(count)));
}

TEST_CASE("concurrent replicas take turns, as far as their memory allows", "[replicas]") {
  const comm::Context lone = alone();
  const auto most_at_once = [&](double bytes, int concurrent) {
    int running = 0;
    int most = 0;
    comm::Replicas(lone, std::vector(6, comm::ReplicaLoad{.memory = {.device = bytes}}),
                   {.concurrent = concurrent})
        .run([&](std::size_t index, const comm::Context& own) {
          most = std::max(most, ++running);
          const std::vector<std::size_t> values(1000, index);
          const exec::Buffer<std::size_t> buffer(own.device(), values);
          CHECK(buffer.download() == values);
          --running;
        });
    return most;
  };
  CHECK(most_at_once(0, 1) == 1);
  CHECK(most_at_once(0, 4) == 4);
  CHECK(most_at_once(0.2 / lone.memory_share({.device = 1}), 4) == 2);
  CHECK(lone.device().peak_bytes() >= 32'000);
}

TEST_CASE("concurrent replicas keep their exceptions apart", "[replicas]") {
  const comm::Context lone = alone();
  std::vector<std::string> caught(4);
  const auto work = [&](std::size_t index, const comm::Context& own) {
    try {
      own.device().yield();
      throw InputError(std::to_string(index));
    } catch (const InputError&) {
      own.device().synchronize(exec::Stream::compute);
      caught[index] = message_of<InputError>([] { throw; });
    }
    if (index == 1) {
      throw Error("the planned failure");
    }
  };
  const comm::Replicas replicas(lone, std::vector<comm::ReplicaLoad>(4), {.concurrent = 3});
  CHECK(message_of<Error>([&] { replicas.run(work); }) == "the planned failure");
  CHECK(caught == std::vector<std::string>{"0", "1", "2", ""});
}

}  // namespace
}  // namespace lockstep::test
