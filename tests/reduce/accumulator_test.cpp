/// Tests the fixed-point accumulator: independence of order, merging, overflow and NaN.

#include "lockstep/reduce/accumulator.hpp"

#include <random>

#include "lockstep/error.hpp"
#include "support/catch.hpp"
#include "support/harness.hpp"
#include "support/kernels.hpp"

namespace lockstep::test {
namespace {

using reduce::Accumulator;
using reduce::AccumulatorShape;
using Contributions = std::vector<Contribute::Part>;

/// Each rank adds its share of the parts.
void contribute(const comm::Context& context, const Accumulator& sums, const Contributions& parts) {
  Contributions own;
  for (std::size_t i = context.ranks().rank(); i < parts.size(); i += context.ranks().size()) {
    own.push_back(parts[i]);
  }
  const exec::Buffer<Contribute::Part> table(context.device(), own);
  kernels(context.device())->run(std::ssize(own), Contribute{sums.partials(), table.data()});
  context.device().synchronize(exec::Stream::compute);
}

std::vector<double> merged(const comm::Context& context, const Accumulator& sums,
                           std::size_t size) {
  const exec::Buffer<double> result(context.device(), std::vector<double>(size, -1));
  sums.merge_into(result.span());
  return result.download();
}

TEST_CASE("an accumulator gives the sum of the rounded parts, in any order",
          "[reduce][exchange][kernels]") {
  for (const AccumulatorShape& shape :
       {AccumulatorShape{.items = 1, .components = 2, .limit = 0x1p10, .terms = 4000},
        {.items = 37, .components = 2, .replicas = 8},
        {.items = 64, .components = 2, .replicas = 2, .limit = 0x1p100, .terms = 1ULL << 54}}) {
    std::mt19937_64 engine(shape.items);
    Contributions parts(3000);
    std::vector<double> expected(2 * shape.items);
    for (auto& [item, values, is_float] : parts) {
      item = static_cast<std::int64_t>(engine() % (shape.items + 2));  // Some are padding.
      is_float = engine() % 2 == 0;
      for (int c = 0; c < 2; ++c) {
        values.at(c) = std::ldexp(static_cast<double>(engine() % 2'000'001) - 1e6,
                                  -12 - static_cast<int>(engine() % 40));
        if (item < shape.items) {  // These sums are exact in double precision.
          expected[2 * item + c] += std::rint(values.at(c) / shape.resolution) * shape.resolution;
        }
      }
    }
    const Accumulator sums(world(), shape);
    for (int round = 0; round < 2; ++round) {
      contribute(world(), sums, parts);
      CHECK(merged(world(), sums, expected.size()) == expected);
      std::ranges::shuffle(parts, engine);
    }
  }
}

TEST_CASE("a merge sets or adds, clears the sums, and leaves padding alone", "[reduce]") {
  const Accumulator sums(world(), {.items = 2, .components = 2, .limit = 0x1p100});
  contribute(world(), sums,
             {{0, {0x1p90, 2}}, {0, {0.25, 0}}, {0, {-0x1p90, 0}}, {1, {3, -0x1p80}}});
  CHECK(merged(world(), sums, 5) == std::vector{0.25, 2.0, 3.0, -0x1p80, -1.0});
  contribute(world(), sums, {{1, {3, 4}}});
  const exec::Buffer<double> result(world().device(), std::vector<double>(4, 10));
  sums.merge_onto(result.span(), -0.5);
  CHECK(result.download() == std::vector{10.0, 10.0, 8.5, 8.0});
  check_mentions(message_of<InputError>([&] { merged(world(), sums, 3); }), "needs 4 values");

  const Accumulator empty(world(), {});
  CHECK(merged(world(), empty, 1) == std::vector{-1.0});
}

TEST_CASE("overflow and NaN mark their own item, until it is read", "[reduce][exchange]") {
  const Accumulator sums(world(),
                         {.items = 5, .components = 2, .resolution = 1, .limit = 1000, .terms = 8});
  contribute(world(), sums,
             {{0, {999, -999}},
              {1, {1000, 0}},
              {1, {-1000, 0}},
              {2, {0, std::nan("")}, true},
              {2, {HUGE_VAL, 0}},
              {3, {0, -HUGE_VAL}, true},
              {4, {1, 2}}});
  const std::vector<double> found = merged(world(), sums, 10);
  CHECK((found[0] == 999 && found[1] == -999 && found[8] == 1 && found[9] == 2));
  CHECK((std::isinf(found[2]) && std::isinf(found[3]) && std::isinf(found[6])));
  CHECK((std::isnan(found[4]) && std::isnan(found[5])));
  CHECK(merged(world(), sums, 10) == std::vector<double>(10));
}

TEST_CASE("an accumulator's shape is checked", "[reduce]") {
  for (const auto& [shape, cause] : {std::pair{AccumulatorShape{.items = -1}, "items"},
                                     {{.components = 5}, "components"},
                                     {{.replicas = 3}, "replicas"},
                                     {{.resolution = 0.1}, "resolution"},
                                     {{.limit = 0x1p200}, "limit"},
                                     {{.terms = 0}, "terms"}}) {
    check_mentions(message_of<InputError>([&] { Accumulator(world(), shape); }), cause);
  }
}

}  // namespace
}  // namespace lockstep::test
