/// A matrix's storage, assembly and casts.
#include <limits>
#include <numeric>
#include <random>

#include "lockstep/error.hpp"
#include "sparse/bridge.hpp"
#include "support/catch.hpp"

namespace lockstep::test {
namespace {

using sparse::Entry;
using sparse::Matrix;
using sparse::Type;

/// Builds a matrix from entries that the root alone gives.
template <class T>
Matrix from_root(sparse::Shape shape, const std::vector<Entry<T>>& entries) {
  return Matrix::from_entries<T>(
      world(), shape, std::span(entries).first(world().ranks().is_root() ? entries.size() : 0));
}

template <class T>
std::vector<T> values_of(const Matrix& matrix) {
  std::vector<T> values;
  for (const Entry<T>& entry : all_entries<T>(matrix)) {
    values.push_back(entry.value);
  }
  return values;
}

TEST_CASE("a matrix costs what its entries cost, in the narrowest form", "[sparse]") {
  constexpr std::uint64_t kHuge = std::uint64_t{1} << 40;
  plain::Matrix scattered;
  plain::Matrix banded;
  for (plain::Id i = 0; i < 100; ++i) {
    scattered[i * i * (kHuge / 10000)][kHuge - 1 - i] = static_cast<double>(i);
    banded[i][i] = banded[i][i + 1] = 2.5;
  }
  const Matrix huge = to_device(scattered, {kHuge, kHuge});
  CHECK((huge.storage().hypersparse && !huge.storage().iso));
  CHECK(huge.storage().index_bytes == 8);
  CHECK(huge.storage().bytes <= 50 * huge.own_entries<double>().size());
  CHECK((to_plain(huge) == scattered));
  CHECK((to_plain(huge.transposed()) == plain::transposed(scattered)));

  const Matrix small = to_device(banded, {101, 100});
  CHECK((!small.storage().hypersparse && small.storage().iso));
  CHECK(small.storage().index_bytes == 4);
  CHECK(small.own_entries<double>().size() <= 200U / world().ranks().size() + 2);
  CHECK(small.sum() == 500);
  const Matrix enlarged = small.enlarged({kHuge, 100});
  CHECK(enlarged.storage().index_bytes == 8);
  CHECK(enlarged.digest() == small.digest());
  CHECK(small.transposed().digest() != small.digest());
}

TEST_CASE("duplicates are summed in the order given, and may not overflow", "[sparse]") {
  // In this order, each 1 is lost until the large numbers have cancelled.
  std::vector<Entry<double>> own{{1, 1, 1}, {0, 1, 1}};
  if (world().ranks().is_root()) {
    own.insert(own.begin(), {1, 1, 0x1p53});
  }
  if (world().ranks().rank() == world().ranks().size() - 1) {
    own.insert(own.end(), {{1, 1, -0x1p53}, {1, 1, 0.5}});
  }
  CHECK(values_of<double>(Matrix::from_entries<double>(world(), {2, 2}, own)) ==
        std::vector<double>{static_cast<double>(world().ranks().size()), 0.5});

  constexpr std::int64_t kMax = std::numeric_limits<std::int64_t>::max();
  check_mentions(
      message_of<InputError>([] { from_root<std::int64_t>({3, 3}, {{2, 1, kMax}, {2, 1, 1}}); }),
      "row 3 and column 2, counted from 1, overflows");
  check_mentions(message_of<InputError>([] { from_root<bool>({3, 3}, {{3, 0, true}}); }),
                 "outside a matrix of 3 x 3");
  CHECK(from_root<std::int64_t>({3, 3}, {{0, 0, kMax}, {1, 0, -3}, {2, 2, -kMax}}).sum() == -3);
}

TEST_CASE("casts follow GraphBLAS", "[sparse]") {
  using Limits = std::numeric_limits<std::int32_t>;
  const Matrix reals = from_root<double>({6, 1}, {{0, 0, -2.9},
                                                  {1, 0, 0.5},
                                                  {2, 0, 3e9},
                                                  {3, 0, -HUGE_VAL},
                                                  {4, 0, std::nan("")},
                                                  {5, 0, -0.0}});
  CHECK(values_of<std::int32_t>(reals.cast(Type::int32)) ==
        std::vector{-2, 0, Limits::max(), Limits::min(), 0, 0});
  CHECK(values_of<std::int32_t>(reals.cast(Type::boolean)) == std::vector{1, 1, 1, 1, 1, 0});
  CHECK(values_of<double>(reals.cast(Type::fp32))[0] == -2.9F);
  CHECK(values_of<std::int32_t>(reals.cast(Type::int64).cast(Type::int32))[2] == -1294967296);
  CHECK(std::isnan(reals.sum()));
}

}  // namespace
}  // namespace lockstep::test
