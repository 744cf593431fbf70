/// Tests that binned sums with wide exponents are exact within their window, and independent of
/// order.

#include "reduce/wide_sum.hpp"

#include <random>

#include "lockstep/reduce/exact_sum.hpp"
#include "support/catch.hpp"
#include "support/harness.hpp"

namespace lockstep::test {
namespace {

using WideTerm = reduce::Wide;
using reduce::WideSum;

std::vector<WideTerm> wide_terms(std::mt19937_64& engine, std::int64_t min_exponent,
                                 std::int64_t max_exponent) {
  std::vector<WideTerm> terms(300);
  for (WideTerm& term : terms) {
    term = {std::normal_distribution<double>()(engine),
            std::uniform_int_distribution(min_exponent, max_exponent)(engine)};
  }
  return terms;
}

WideSum wide_sum_of(std::span<const WideTerm> terms) {
  WideSum sum;
  for (const WideTerm& term : terms) {
    sum.add(term.mantissa, term.exponent);
  }
  return sum;
}

std::vector<double> words_of(const WideSum& sum) { return WideSum::to_halves({&sum, 1}); }

TEST_CASE("a wide sum is exact within its window, at any exponent", "[reduce]") {
  std::mt19937_64 engine(GENERATE(1, 2, 3));
  const std::int64_t offset = GENERATE(0LL, 57'708LL, -1'000'000'000'007LL);
  std::vector<WideTerm> terms = wide_terms(engine, 0, 50);
  // The largest terms cancel.
  terms.insert(terms.end(), {{1.5, 55}, {-3, 54}});
  reduce::ExactSum exact;
  for (WideTerm& term : terms) {
    exact.add(term.scaled());
    term.exponent += offset;
  }
  CHECK(wide_sum_of(terms).value().scaled(offset) == exact.value());
}

TEST_CASE("a wide sum has the same bits in any order, and over any ranks", "[reduce]") {
  std::mt19937_64 engine(GENERATE(1, 2, 3));
  std::vector<WideTerm> terms = wide_terms(engine, -400, GENERATE(-200, 5000));
  const std::vector<double> expected = words_of(wide_sum_of(terms));
  std::ranges::shuffle(terms, engine);
  WideSum merged = wide_sum_of(std::span(terms).first(7));
  merged.merge(wide_sum_of(std::span(terms).subspan(7)));
  CHECK(words_of(merged) == expected);

  const comm::Communicator& ranks = world().ranks();
  const std::size_t own = terms.size() / ranks.size();
  WideSum shared = wide_sum_of(std::span(terms).subspan(own * ranks.rank(), own));
  WideSum::merge_ranks(ranks, {&shared, 1});
  CHECK(words_of(shared) == expected);
  CHECK(words_of(WideSum::from_halves(expected).at(0)) == expected);
}

TEST_CASE("a wide sum keeps zero, subnormals and what isn't finite", "[reduce]") {
  CHECK(WideSum().value().mantissa == 0);
  CHECK(wide_sum_of(std::array{WideTerm{0x1p-1070, 1070}, WideTerm{0, 9999}}).value().scaled() ==
        1);
  for (const double odd : {HUGE_VAL, std::nan("")}) {
    WideSum sum = wide_sum_of(std::array{WideTerm{1, 1'000'000}});
    sum.merge(wide_sum_of(std::array{WideTerm{odd, 0}, WideTerm{1, 0}}));
    CHECK(std::isnan(sum.value().scaled()));
  }
}

}  // namespace
}  // namespace lockstep::test
