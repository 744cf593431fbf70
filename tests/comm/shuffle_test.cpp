/// All-to-all exchanges of device arrays.
#include "comm/transport/shuffle.hpp"

#include "support/catch.hpp"
#include "support/harness.hpp"

namespace lockstep::test {
namespace {

using exec::Array;
using exec::Word;

TEST_CASE("a shuffle delivers each stretch, and takes it back", "[comm][exchange]") {
  const Word rank = world().ranks().rank();
  const auto stretch = [](Word from, Word to) {
    return std::vector<Word>((from + 2 * to) % 3 * 5, 10 * from + to);
  };
  std::vector<Word> sent;
  std::vector<Word> bounds{0};
  std::vector<Word> expected;
  for (int other = 0; other < world().ranks().size(); ++other) {
    std::ranges::copy(stretch(rank, other + 1), std::back_inserter(sent));
    std::ranges::copy(stretch(other, rank + 1), std::back_inserter(expected));
    bounds.push_back(sent.size());
  }
  const comm::Shuffle shuffle(world(), bounds);
  const Array received = shuffle.forward(Array(world().device(), sent, 4));
  CHECK(received.download() == expected);
  CHECK(shuffle.back(received).download() == sent);
}

}  // namespace
}  // namespace lockstep::test
