/// Tests Philox against its published answers, and the streams' independence and distribution.

#include <numbers>
#include <set>

#include "support/catch.hpp"
#include "support/harness.hpp"
#include "support/kernels.hpp"

namespace lockstep::test {
namespace {

using random::Block;

TEST_CASE("Philox gives Random123's published answers", "[random]") {
  constexpr std::uint64_t kOnes = ~std::uint64_t{0};
  CHECK(random::philox({0, 0}, 0) == Block{0xe169c58d'6627e8d5, 0x9b00dbd8'bc57ac4c});
  CHECK(random::philox({kOnes, kOnes}, kOnes) == Block{0x41c83b0e'408f276d, 0x6d5451fd'a20bc7c6});
  CHECK(random::philox({0x85a308d3'243f6a88, 0x03707344'13198a2e}, 0x299f31d0'a4093822) ==
        Block{0x94fdcceb'd16cfe09, 0x24126ea1'5001e420});
}

TEST_CASE("every bit of seed, index, step and draw counts, and so does the purpose", "[random]") {
  const random::Stream stream(0, "a");
  std::set<Block> seen{stream.bits({}), random::Stream(0, "b").bits({}),
                       random::Stream(0, "aa").bits({})};
  for (int bit = 0; bit < 64; ++bit) {
    const std::uint64_t one = std::uint64_t{1} << bit;
    seen.insert(random::Stream(one, "a").bits({}));
    seen.insert(stream.bits({.index = one}));
    seen.insert(bit < 48 ? stream.bits({.step = one})
                         : stream.bits({.draw = static_cast<std::uint16_t>(one >> 48)}));
  }
  CHECK(seen.size() == 3 + 3 * 64);
}

TEST_CASE("the back end draws the host's numbers, and they are normal", "[random]") {
  constexpr int kPairs = 200'000;
  const random::Stream stream(7, "test");
  const exec::Buffer<Draw::Result> buffer(world().device(), kPairs);
  kernels(world().device())->run(kPairs, Draw{stream, buffer.data()});

  std::uint64_t index = 0;
  int mismatches = 0;
  std::array<double, 5> sums{};
  for (const auto& [bits, normals] : buffer.download()) {
    const auto [a, b] = normals;
    const auto [host_a, host_b] = stream.normals({index});
    mismatches +=
        bits != stream.bits({index++}) || std::hypot(a - host_a, b - host_b) > 1e-14 ? 1 : 0;
    const std::array terms{a + b, a * a, b * b * b * b, a * b, b > 2 ? 1.0 : 0.0};
    for (std::size_t i = 0; i < sums.size(); ++i) {
      sums[i] += terms[i] / kPairs;
    }
  }
  CHECK(mismatches == 0);
  const auto four_sigma = [](double variance) { return 4 * std::sqrt(variance / kPairs); };
  const double tail = std::erfc(std::numbers::sqrt2) / 2;
  check_near(sums[0], 0, four_sigma(2));
  check_near(sums[1], 1, four_sigma(2));
  check_near(sums[2], 3, four_sigma(96));
  check_near(sums[3], 0, four_sigma(1));
  check_near(sums[4], tail, four_sigma(tail));
}

}  // namespace
}  // namespace lockstep::test
