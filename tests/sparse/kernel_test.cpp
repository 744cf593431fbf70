/// The search and merge functions that both back ends' kernels call.
#include <algorithm>
#include <numeric>
#include <random>
#include <set>

#include "lockstep/sparse/kernels/row_table.hpp"
#include "support/catch.hpp"

namespace lockstep::test {
namespace {

using sparse::detail::kLanes;
using sparse::detail::kNowhere;
using sparse::detail::kTile;
using sparse::detail::Offset;

template <class Index>
Offset place_of(const std::vector<Index>& rows, Index row) {
  const auto found = std::ranges::lower_bound(rows, row);
  return found != rows.end() && *found == row ? static_cast<Offset>(found - rows.begin())
                                              : kNowhere;
}

/// The number of wrong answers, for every `stride`-th row, its neighbours, and the extremes.
template <class Index>
int table_faults(const std::vector<Index>& rows, Offset cells, std::size_t stride = 1) {
  std::vector<std::uint32_t> memory(cells);
  const sparse::detail::RowTable<Index> table(rows.data(), static_cast<Offset>(rows.size()),
                                              memory.data(), cells);
  REQUIRE(table.cells() <= cells);
  for (Offset p = 0; p < rows.size(); ++p) {
    table.enter(p);
  }
  int faults = 0;
  const auto ask = [&](Index row) {
    auto guess = table.guess(row);
    faults += (table.confirm(row, guess) ? guess.place : kNowhere) != place_of(rows, row) ? 1 : 0;
  };
  for (std::size_t p = 0; p < rows.size(); p += stride) {
    for (const Index row :
         {rows[p] - 1, rows[p], rows[p] + 1, rows.back(), rows.back() + 1, Index{0}, ~Index{0}}) {
      ask(row);
    }
  }
  return faults;
}

TEST_CASE("a row table finds just its rows, however they are spread", "[sparse]") {
  std::mt19937_64 random(1);
  for (int trial = 0; trial < 300; ++trial) {
    std::set<std::uint64_t> wide;
    std::set<std::uint32_t> narrow{0xfffffffe - static_cast<std::uint32_t>(trial % 3) * 0x7fffffff};
    const int least_shift = 1 + static_cast<int>(random() % 56);
    for (std::uint64_t n = 1 + random() % 200; n > 0; --n) {  // Odd trials crowd toward zero.
      const std::uint64_t row = random() >> least_shift >> (trial % 2 * random() % 40);
      wide.insert(row);
      narrow.insert(static_cast<std::uint32_t>(row % 0xffffffff));
    }
    const auto cells = static_cast<Offset>(4 + random() % 900);
    CAPTURE(trial, cells);
    CHECK(table_faults<std::uint64_t>({wide.begin(), wide.end()}, cells) == 0);
    CHECK(table_faults<std::uint32_t>({narrow.begin(), narrow.end()}, cells) == 0);
  }
}

TEST_CASE("a row table holds columns on both sides of each limit of its cells", "[sparse]") {
  for (const std::size_t length : {1 << 16, (1 << 16) + 1, 1 << 24, (1 << 24) + 1}) {
    std::vector<std::uint32_t> rows(length);
    std::ranges::generate(rows, [row = 5U]() mutable { return row += 1 + row % 3 + row / 64 % 2; });
    CHECK(table_faults(rows, 1 << 16, length / 999) == 0);
  }
}

TEST_CASE("a merge tile pairs each equal row once, also across lanes", "[sparse]") {
  std::mt19937 random(2);
  for (int trial = 0; trial < 2000; ++trial) {
    std::array<std::vector<std::uint32_t>, 2> sides;
    for (auto& rows : sides) {  // A gap of 1 on both sides puts a tie on every diagonal.
      rows.resize(trial % 4 == 0 ? kTile : 1 + random() % kTile);
      std::ranges::generate(rows, [&, gap = 1 + random() % 3, row = random() % 3]() mutable {
        return static_cast<std::uint32_t>(row += 1 + random() % gap);
      });
    }
    const auto& [left, right] = sides;
    const sparse::detail::MergeTile<std::uint32_t> tile{left.data(), right.data(),
                                                        static_cast<Offset>(left.size()),
                                                        static_cast<Offset>(right.size())};
    constexpr Offset kUntouched = 1000;
    std::vector<Offset> partners(left.size(), kUntouched);
    Offset taken = 0;
    for (Offset lane = 0; lane < kLanes; ++lane) {
      taken = tile.walk(lane, partners.data());
    }
    std::vector<Offset> expected(left.size(), kUntouched);
    Offset merged = 0;
    for (Offset l = 0;
         l < left.size() && l + (std::ranges::lower_bound(right, left[l]) - right.begin()) < kTile;
         ++l) {
      expected[merged++] = place_of(right, left[l]);
    }
    CAPTURE(trial);
    CHECK((taken == merged && partners == expected));
  }
}

}  // namespace
}  // namespace lockstep::test
