/// Element-wise operations, against the serial reference.
#include "lockstep/sparse/elementwise.hpp"

#include <cmath>
#include <random>

#include "lockstep/error.hpp"
#include "sparse/bridge.hpp"
#include "support/catch.hpp"

namespace lockstep::test {
namespace {

using plain::Id;
using sparse::Keep;
using sparse::Operator;

TEST_CASE("unions and intersections match the reference", "[sparse][exchange]") {
  std::mt19937_64 random(8);
  const Id stride = GENERATE(Id{1}, Id{1} << 35);
  const sparse::Shape shape{20 * stride, 30 * stride};
  const plain::Matrix a = plain::random_matrix({20, 30, stride}, 0.4, random);
  const plain::Matrix b = plain::random_matrix({20, 18, stride}, 0.4, random);
  const sparse::Matrix left = to_device(a, shape);
  const sparse::Matrix right = to_device(b, shape);
  const auto in_both = [&](Id i, Id j, double) {
    return plain::has(a, i, j) && plain::has(b, i, j);
  };
  for (const auto& [op, apply] : std::vector<std::pair<Operator, plain::Operation>>{
           {Operator::plus, std::plus<>()},
           {Operator::times, std::multiplies<>()},
           {Operator::min, [](double x, double y) { return std::fmin(x, y); }},
           {Operator::max, [](double x, double y) { return std::fmax(x, y); }},
           {Operator::first, [](double x, double) { return x; }},
           {Operator::second, [](double, double y) { return y; }},
           {Operator::logical_or, std::logical_or<>()},
           {Operator::logical_and, std::logical_and<>()}}) {
    CAPTURE(stride, op);
    const plain::Matrix expected = plain::united(a, b, apply);
    CHECK((to_plain(ewise_add(left, right, op)) == expected));
    CHECK((to_plain(ewise_multiply(left, right, op)) == plain::filtered(expected, in_both)));
  }
  CHECK((to_plain(ewise_add(left, right, Operator::minus)) ==
         plain::united(a, plain::mapped(b, std::negate<>()), std::plus<>())));
  CHECK((to_plain(inside(left, right)) == plain::filtered(a, in_both)));
  CHECK((to_plain(outside(left, right)) == plain::filtered(a, std::not_fn(in_both))));
}

TEST_CASE("whole numbers are divided as reals, and may not overflow", "[sparse]") {
  const auto whole = [](double value, sparse::Type type) {
    return to_device({{1, {{2, value}}}}, {3, 3}).cast(type);
  };
  const sparse::Matrix large = whole(0x1p30, sparse::Type::int32);
  CHECK(
      ewise_multiply(whole(3, sparse::Type::int32), whole(2, sparse::Type::int64), Operator::divide)
          .sum() == 1.5);
  check_mentions(message_of<InputError>([&] { ewise_add(large, large); }),
                 "overflows int32 in row 3 and column 2");
  CHECK(ewise_multiply(large, large, Operator::times, sparse::Type::int64).sum() == 0x1p60);
  check_mentions(message_of<InputError>([&] { ewise_add(large, to_device({}, {3, 4})); }),
                 "mismatched shapes");
}

TEST_CASE("entries are selected by place and by value", "[sparse]") {
  // Each value is another power of two, so a sum names the entries that were kept.
  const sparse::Matrix a =
      to_device({{0, {{0, 1}, {1, 2}}}, {1, {{0, 4}, {1, 8}}}, {2, {{0, 0}}}}, {2, 3});
  for (const auto& [keep, sum] : {std::pair{Keep::lower, 11},
                                  {Keep::strictly_lower, 2},
                                  {Keep::upper, 13},
                                  {Keep::strictly_upper, 4},
                                  {Keep::diagonal, 9},
                                  {Keep::off_diagonal, 6},
                                  {Keep::equal, 4},
                                  {Keep::unequal, 11},
                                  {Keep::below, 3},
                                  {Keep::at_most, 7},
                                  {Keep::above, 8},
                                  {Keep::at_least, 12}}) {
    CAPTURE(keep);
    CHECK(select(a, keep, 4).sum() == sum);
  }
  CHECK(select(a, Keep::nonzero).entry_count() == 4);
}

}  // namespace
}  // namespace lockstep::test
