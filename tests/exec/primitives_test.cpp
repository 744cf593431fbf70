/// Sorts, scans and selections on device arrays.
#include "exec/arrays/primitives.hpp"

#include <numeric>
#include <random>

#include "support/catch.hpp"
#include "support/harness.hpp"

namespace lockstep::test {
namespace {

using exec::Array;
using exec::Word;

TEST_CASE("sorting, scanning and selecting match the standard library's", "[exec]") {
  const comm::Context context = alone(3);
  exec::Device& device = context.device();
  std::mt19937_64 random(3);
  for (const auto& [size, bits] : {std::pair{0, 5}, {1, 5}, {1000, 1}, {70001, 23}, {50000, 63}}) {
    std::vector<Word> words(size);
    std::ranges::generate(words, [&, shift = 64 - bits] { return random() >> shift; });
    std::vector<Word> order(size);
    std::iota(order.begin(), order.end(), 0);
    const Array original(device, words, bits > 32 ? 8 : 4);
    Array keys = original;
    Array tags(device, order, 4);
    sort_pairs(device, keys, tags, bits);
    std::ranges::sort(order, {}, [&](Word i) { return std::pair(words[i], i); });
    CHECK((tags.download() == order && original.download() == words));
    CHECK(std::ranges::is_sorted(keys.download()));

    // A stable sort by the high half of the bits keeps the order of one by the low half.
    keys = original;
    sort_pairs(device, keys, tags, bits / 2);
    sort_pairs(device, keys, tags, bits, bits / 2);
    CHECK(std::ranges::is_sorted(keys.download()));

    std::vector<Word> odd;
    for (Word i = 0; i < words.size(); ++i) {
      words[i] %= 2;
      if (words[i] == 1) {
        odd.push_back(i);
      }
    }
    CHECK((flagged(device, Array(device, words, 1)).download() == odd));
    const Array sums(device, words, original.width());
    exclusive_scan(device, sums);
    std::vector<Word> expected(size);
    std::exclusive_scan(words.begin(), words.end(), expected.begin(), Word{0});
    CHECK((sums.download() == expected));
  }
}

}  // namespace
}  // namespace lockstep::test
