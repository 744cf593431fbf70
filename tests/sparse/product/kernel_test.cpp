/// The search and merge functions that both back ends' kernels call.
#include <algorithm>
#include <numeric>
#include <random>
#include <set>

#include "lockstep/sparse/kernels/row_bitmap.hpp"
#include "support/catch.hpp"

namespace lockstep::test {
namespace {

using sparse::detail::kLanes;
using sparse::detail::kNotFound;
using sparse::detail::kTileSteps;
using sparse::detail::Offset;

template <class Row>
Offset offset_of(const std::vector<Row>& rows, Row row) {
  const auto found = std::ranges::lower_bound(rows, row);
  return found != rows.end() && *found == row ? static_cast<Offset>(found - rows.begin())
                                              : kNotFound;
}

/// The number of wrong answers, for every `stride`-th row, its neighbours, and the extremes.
template <class Row>
int bitmap_faults(const std::vector<Row>& rows, Offset cells, std::size_t stride = 1) {
  std::vector<std::uint32_t> memory(cells);
  const sparse::detail::RowBitmap<Row> bitmap(rows.data(), static_cast<Offset>(rows.size()),
                                              memory.data(), cells);
  REQUIRE(bitmap.cells() <= cells);
  for (Offset p = 0; p < rows.size(); ++p) {
    bitmap.insert(p);
  }
  int faults = 0;
  const auto ask = [&](Row row) {
    auto guess = bitmap.guess(row);
    faults +=
        (bitmap.confirm(row, guess) ? guess.offset : kNotFound) != offset_of(rows, row) ? 1 : 0;
  };
  for (std::size_t p = 0; p < rows.size(); p += stride) {
    for (const Row row :
         {rows[p] - 1, rows[p], rows[p] + 1, rows.back(), rows.back() + 1, Row{0}, ~Row{0}}) {
      ask(row);
    }
  }
  return faults;
}

TEST_CASE("a row bitmap finds just its rows, however they are spread", "[sparse]") {
  std::mt19937_64 random(1);
  for (int trial = 0; trial < 300; ++trial) {
    std::set<std::uint64_t> wide;
    std::set<std::uint32_t> narrow{0xfffffffe - static_cast<std::uint32_t>(trial % 3) * 0x7fffffff};
    const int min_shift = 1 + static_cast<int>(random() % 56);
    for (std::uint64_t n = 1 + random() % 200; n > 0; --n) {  // Odd trials crowd toward zero.
      const std::uint64_t row = random() >> min_shift >> (trial % 2 * random() % 40);
      wide.insert(row);
      narrow.insert(static_cast<std::uint32_t>(row % 0xffffffff));
    }
    const auto cells = static_cast<Offset>(4 + random() % 900);
    CAPTURE(trial, cells);
    CHECK(bitmap_faults<std::uint64_t>({wide.begin(), wide.end()}, cells) == 0);
    CHECK(bitmap_faults<std::uint32_t>({narrow.begin(), narrow.end()}, cells) == 0);
  }
}

TEST_CASE("a row bitmap holds columns on both sides of each limit of its cells", "[sparse]") {
  for (const std::size_t length : {1 << 16, (1 << 16) + 1, 1 << 24, (1 << 24) + 1}) {
    std::vector<std::uint32_t> rows(length);
    std::ranges::generate(rows, [row = 5U]() mutable { return row += 1 + row % 3 + row / 64 % 2; });
    CHECK(bitmap_faults(rows, 1 << 16, length / 999) == 0);
  }
}

TEST_CASE("a merge tile pairs each equal row once, also across lanes", "[sparse]") {
  std::mt19937 random(2);
  for (int trial = 0; trial < 2000; ++trial) {
    std::array<std::vector<std::uint32_t>, 2> columns;
    for (auto& rows : columns) {  // A gap of 1 on both sides puts a tie on every diagonal.
      rows.resize(trial % 4 == 0 ? kTileSteps : 1 + random() % kTileSteps);
      std::ranges::generate(rows, [&, gap = 1 + random() % 3, row = random() % 3]() mutable {
        return static_cast<std::uint32_t>(row += 1 + random() % gap);
      });
    }
    const auto& [left, right] = columns;
    const sparse::detail::MergeTile<std::uint32_t> tile{left.data(), right.data(),
                                                        static_cast<Offset>(left.size()),
                                                        static_cast<Offset>(right.size())};
    constexpr Offset kUntouched = 1000;
    std::vector<Offset> matches(left.size(), kUntouched);
    Offset taken = 0;
    for (Offset lane = 0; lane < kLanes; ++lane) {
      taken = tile.merge_lane(lane, matches.data());
    }
    std::vector<Offset> expected(left.size(), kUntouched);
    Offset merged = 0;
    for (Offset l = 0; l < left.size() &&
                       l + (std::ranges::lower_bound(right, left[l]) - right.begin()) < kTileSteps;
         ++l) {
      expected[merged++] = offset_of(right, left[l]);
    }
    CAPTURE(trial);
    CHECK((taken == merged && matches == expected));
  }
}

}  // namespace
}  // namespace lockstep::test
