/// Tests collectives, errors that reach every rank, and a context's checks.

#include "lockstep/error.hpp"
#include "support/catch.hpp"
#include "support/harness.hpp"

namespace lockstep::test {
namespace {

TEST_CASE("collectives give every rank the same answer", "[comm]") {
  const comm::Communicator& ranks = world().ranks();
  const int last = ranks.size() - 1;
  CHECK(ranks.sum(ranks.rank() + 1) ==
        static_cast<std::uint64_t>(ranks.size() * (ranks.size() + 1) / 2));
  CHECK(ranks.min(-ranks.rank()) == -last);
  CHECK(ranks.max(0.5 * ranks.rank()) == 0.5 * last);
  CHECK(ranks.any(ranks.rank() == last));
  CHECK_FALSE(ranks.any(false));
  CHECK(ranks.broadcast(std::string(ranks.rank() + 1, 'a'), last) == std::string(last + 1, 'a'));
  const std::vector<std::string> texts = ranks.gather(std::string(ranks.rank(), 'b'));
  for (int rank = 0; rank <= last; ++rank) {
    CHECK(texts.at(rank) == std::string(rank, 'b'));
  }
}

TEST_CASE("one rank's error reaches every rank, with its type", "[comm]") {
  const comm::Communicator& ranks = world().ranks();
  const int first = ranks.size() / 2;
  CHECK(message_of<DamagedFile>([&] {
          ranks.together([&] {
            if (ranks.rank() >= first) {
              throw DamagedFile(std::to_string(ranks.rank()));
            }
          });
        }) == std::to_string(first));
}

TEST_CASE("a need that one rank can't meet is refused on all", "[comm]") {
  const bool last = world().ranks().rank() == world().ranks().size() - 1;
  CHECK_NOTHROW(world().require_memory({.device = 1e6, .host = 1e6}, "a little"));
  for (const comm::MemoryNeed need : {comm::MemoryNeed{.device = 1e18}, {.host = 1e18}}) {
    check_mentions(message_of<InputError>(
                       [&] { world().require_memory(last ? need : comm::MemoryNeed{}, "a lot"); }),
                   "a lot is too big for memory");
  }
}

TEST_CASE("NCCL is refused on the CPU", "[comm]") {
  check_mentions(message_of<InputError>([] {
                   const comm::Context context(
                       world().ranks(), {comm::BackendChoice::cpu, comm::TransportChoice::nccl});
                 }),
                 "needs the cuda back end");
}

}  // namespace
}  // namespace lockstep::test
