/// Tests arrays in memory: gathering their parts, converting them, and standing in for files.

#include "lockstep/io/data.hpp"

#include <bit>
#include <numeric>
#include <random>

#include "io/text/text_file.hpp"
#include "lockstep/error.hpp"
#include "support/catch.hpp"
#include "support/harness.hpp"

namespace lockstep::test {
namespace {

TEST_CASE("Gathered parts make the whole array, bit for bit", "[io]") {
  // An odd count of floats ends in half a word. Random bits include NaNs, which no sum would keep.
  constexpr std::uint64_t kRows = 301;
  constexpr std::uint64_t kColumns = 7;
  std::mt19937 engine(5);
  std::vector<std::uint32_t> bits(kRows * kColumns);
  std::ranges::generate(bits, std::ref(engine));

  const auto edge = [](int rank) { return kColumns * rank / world().ranks().size(); };
  const std::uint64_t first = edge(world().ranks().rank());
  const std::uint64_t end = edge(world().ranks().rank() + 1);
  std::vector<float> own;
  for (std::uint64_t row = 0; row < kRows; ++row) {
    for (std::uint64_t column = first; column < end; ++column) {
      own.push_back(std::bit_cast<float>(bits[row * kColumns + column]));
    }
  }
  const io::Tensor part =
      io::Tensor::of(own).as_part({{kRows, kColumns}, {0, first}, {kRows, end - first}});

  const io::Data whole = io::gathered(world(), io::Data::of(part)).value_or(io::Data{});
  const io::Tensor& tensor = whole.array("values", "the gathered data");
  REQUIRE(tensor.shape == std::vector{kRows, kColumns});
  CHECK_FALSE(tensor.part.has_value());
  CHECK(std::ranges::equal(std::span(static_cast<const std::byte*>(tensor.values), tensor.bytes()),
                           std::as_bytes(std::span(bits))));
}

TEST_CASE("Several ranks don't gather more than the limit", "[io]") {
  const std::uint64_t length = io::kMaxGatheredBytes / sizeof(double) + 1;
  const auto rank = static_cast<std::uint64_t>(world().ranks().rank());
  const io::Tensor part = io::Tensor::of(std::vector{1.0}).as_part({{length}, {rank}, {1}});
  CHECK(io::gathered(world(), io::Data::of(part)).has_value() == (world().ranks().size() == 1));
}

TEST_CASE("A block of a tensor is read in either precision, and integers are refused", "[io]") {
  std::vector<float> values(12);
  std::iota(values.begin(), values.end(), 0.5F);
  const reduce::Block block{{3, 4}, {1, 1}, {2, 2}};
  CHECK(io::Tensor::of(values, {3, 4}).read<double>(world().device(), block) ==
        std::vector{5.5, 6.5, 9.5, 10.5});
  CHECK_THROWS_AS(io::Tensor::of(std::vector<std::int64_t>{1, 2}).read(world().device()),
                  InputError);
}

TEST_CASE("A text in memory stands in for a file, but only while it is offered", "[io]") {
  const Scratch scratch;
  const std::string path = scratch.write("lines.txt", "on disk\n");
  const auto lines = [&] {
    std::map<std::uint64_t, std::string> found;
    io::each_line(world().ranks(), path,
                  [&](std::uint64_t number, std::string_view line) { found[number] = line; });
    return found;
  };
  using Lines = std::map<std::uint64_t, std::string>;
  {
    const io::InputsInMemory inputs(
        world().ranks(), {{path, {.kind = "text", .texts = {{"text", "first\r\n\r\n third "}}}}});
    CHECK(lines() == Lines{{1, "first"}, {3, "third"}});
  }
  CHECK(lines() == Lines{{1, "on disk"}});
}

}  // namespace
}  // namespace lockstep::test
