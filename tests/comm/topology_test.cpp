/// Tests which ranks share a node, and the limit on a rank's device memory.

#include <algorithm>

#include "lockstep/error.hpp"
#include "support/catch.hpp"
#include "support/harness.hpp"

namespace lockstep::test {
namespace {

TEST_CASE("slots list the ranks node by node", "[comm]") {
  const comm::Topology dealt(std::vector{7, 3, 7, 3, 7, 7});
  CHECK(dealt.nodes() == 2);
  CHECK(dealt.block_size() == 2);
  CHECK(std::ranges::equal(dealt.ranks_of(0), std::vector{0, 2, 4, 5}));
  CHECK(std::ranges::equal(dealt.ranks_of(1), std::vector{1, 3}));
  CHECK((dealt.slot_of(1) == 4 && dealt.rank_at(4) == 1 && dealt.node_of(1) == 1));

  const comm::Topology uneven(7, 4);
  CHECK((uneven.nodes() == 2 && uneven.block_size() == 1));
  CHECK((uneven.share_node(0, 3) && !uneven.share_node(3, 4)));
}

TEST_CASE("a group of ranks keeps the nodes of the whole", "[comm]") {
  const comm::Communicator pairs = world().ranks().with_node_ranks(2);
  CHECK(pairs.topology().nodes() == (pairs.size() + 1) / 2);
  const comm::Communicator odd_or_even = pairs.split(pairs.rank() % 2);
  CHECK(odd_or_even.topology().nodes() == odd_or_even.size());
}

TEST_CASE("a rank's buffers stay within its limit of device memory", "[comm]") {
  const comm::Context context = alone();
  exec::Device& device = context.device();
  device.limit_bytes(1000);
  {
    const exec::Buffer<std::byte> held(device, 600);
    CHECK(context.free_device_bytes() == 400);
    check_mentions(message_of<InputError>([&] { exec::Buffer<std::byte>(device, 401); }),
                   "--device-memory");
    check_mentions(message_of<InputError>([&] { context.require_memory({.device = 401}, "it"); }),
                   "too big for memory");
    CHECK(exec::Buffer<std::byte>(device, 5000, exec::Memory::pinned).size() == 5000);
  }
  CHECK(exec::Buffer<std::byte>(device, 1000).size() == 1000);
}

}  // namespace
}  // namespace lockstep::test
