/// Tests exact sums against integer arithmetic, and digests on every grid of ranks.

#include <algorithm>
#include <limits>
#include <random>

#include "lockstep/comm/decomposition.hpp"
#include "lockstep/reduce/digest.hpp"
#include "support/catch.hpp"
#include "support/harness.hpp"
#include "support/kernels.hpp"

namespace lockstep::test {
namespace {

using Limits = std::numeric_limits<double>;
__extension__ using Wide = __int128;

constexpr comm::Coords kSize{7, 5, 6, 9};

double host_sum(const std::vector<double>& values) {
  reduce::ExactSum sum;
  for (const double value : values) {
    sum.add(value);
  }
  return sum.value();
}

/// Spreads the values over the lattice and the ranks, and sums them on the back end.
double lattice_sum(const std::vector<double>& values) {
  const comm::Layout layout = comm::Decomposition(kSize, {}, world().ranks()).layout(0);
  const std::vector<std::int64_t> sites = global_indices(layout);
  comm::Field<double> field(world().device(), layout);
  field.upload([&](std::int64_t i) {
    const std::size_t k = sites[i] * 1009 % exec::volume(kSize);
    return k < values.size() ? values[k] : 0;
  });
  reduce::Sums sums(world(), 2);
  kernels(world().device())->run(sums, Values{layout, field.view()});
  const std::vector<double> totals = sums.take();
  CHECK((totals[1] == -totals[0] || (std::isnan(totals[0]) && std::isnan(totals[1]))));
  CHECK(sums.take() == std::vector<double>{0, 0});
  return totals[0];
}

void check_sum(const std::vector<double>& values, double expected) {
  for (const double found : {host_sum(values), lattice_sum(values)}) {
    CAPTURE(found, expected);
    CHECK((found == expected || (std::isnan(found) && std::isnan(expected))));
  }
}

TEST_CASE("a sum is the exact one, rounded once", "[reduce][exchange]") {
  std::mt19937_64 random(3);
  for (const int scale : {-1000, -60, 0, 800}) {
    Wide exact = 0;  // In units of 2^scale. Its conversion to double rounds to nearest.
    std::vector<double> values(exec::volume(kSize));
    for (double& value : values) {
      const std::int64_t mantissa = static_cast<std::int64_t>(random()) >> 11;
      const auto shift = static_cast<int>(random() % 60);
      exact += mantissa * (Wide{1} << shift);
      value = std::ldexp(static_cast<double>(mantissa), shift + scale);
    }
    check_sum(values, std::ldexp(static_cast<double>(exact), scale));
  }
}

TEST_CASE("values of every size cancel exactly", "[reduce][exchange]") {
  std::mt19937_64 random(4);
  for (const double survivor : {0.0, Limits::denorm_min(), -1e-300, 0.1, Limits::max()}) {
    std::vector<double> values{survivor};
    for (int i = 0; i < 900; ++i) {
      const double value =
          std::ldexp(static_cast<double>(random() >> 11), static_cast<int>(random() % 2045) - 1074);
      values.insert(values.end(), {value, -value});
    }
    std::ranges::shuffle(values, random);
    check_sum(values, survivor);
  }
}

TEST_CASE("ties round to even, and the least bit breaks them", "[reduce]") {
  const double ulp = Limits::epsilon();
  check_sum({1, ulp / 2}, 1);
  check_sum({1 + ulp, ulp / 2}, 1 + 2 * ulp);
  check_sum({1, ulp / 2, Limits::denorm_min()}, 1 + ulp);
  check_sum({-1 - ulp, -ulp / 2, Limits::denorm_min()}, -1 - ulp);
}

TEST_CASE("NaN, infinity and overflow never give a finite sum", "[reduce]") {
  const double infinity = Limits::infinity();
  check_sum({1, Limits::quiet_NaN()}, Limits::quiet_NaN());
  check_sum({1, infinity, infinity}, infinity);
  check_sum({infinity, -infinity}, Limits::quiet_NaN());
  check_sum({Limits::max(), Limits::max()}, infinity);
  check_sum({Limits::max(), Limits::max(), -Limits::max()}, Limits::max());
}

TEST_CASE("a digest is the same on every grid", "[reduce]") {
  std::vector<double> whole(exec::volume(kSize));
  std::mt19937 random(5);
  std::ranges::generate(whole, [&] { return static_cast<double>(random()); });
  const auto reversed = [](const comm::Coords& x) {
    return std::vector<std::uint64_t>(x.rbegin(), x.rend());
  };
  for (const comm::Coords& grid : all_grids(kSize)) {
    const comm::Layout layout = comm::Decomposition(kSize, {grid}, world().ranks()).layout(0);
    std::vector<double> own;
    for (const std::int64_t site : global_indices(layout)) {
      own.push_back(whole[site]);
    }
    const reduce::Block block{reversed(kSize), reversed(layout.origin), reversed(layout.extent)};
    CHECK(reduce::Digest::of(world(), "a", block, own) == reduce::Digest::of("a", whole));
  }
}

TEST_CASE("a digest sees bits, positions and names", "[reduce]") {
  const auto digest = [](const char* name, const std::vector<double>& values) {
    return reduce::Digest::of(name, values).hex();
  };
  const std::string plain = digest("a", {0, 1, 2});
  CHECK(digest("a", {0, 2, 1}) != plain);
  CHECK(digest("a", {-0.0, 1, 2}) != plain);
  CHECK(digest("a", {0, 1 + Limits::epsilon(), 2}) != plain);
  CHECK(digest("a", {0, 1, 2, 0}) != plain);
  CHECK(digest("b", {0, 1, 2}) != plain);
}

}  // namespace
}  // namespace lockstep::test
