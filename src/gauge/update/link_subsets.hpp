/// Divides the links into four subsets, such that no plaquette has two links of one subset. The
/// links of a subset can therefore be updated at the same time.
///
/// The parities of a site's global coordinates name a corner of a hypercube. An exhaustive search
/// finds just two such divisions of the hypercube's 32 edges, and this is one of them. Each site
/// has one link in each subset. A sweep so reads the lattice four times, where the usual division
/// by direction and even-odd parity would take eight.
#pragma once

#include <array>
#include <cstdint>

#include "gauge/lattice/box.hpp"

namespace lockstep::gauge {

inline constexpr int kLinkSubsets = 4;

class LinkSubset {
 public:
  explicit constexpr LinkSubset(int subset) {
    // Row s gives the direction of subset s at each corner x + 2 y + 4 z + 8 t.
    constexpr std::array<std::array<std::uint32_t, 16>, kLinkSubsets> kTable{
        {{0, 0, 2, 3, 3, 1, 2, 1, 1, 2, 1, 3, 3, 2, 0, 0},
         {1, 3, 1, 2, 0, 0, 3, 2, 2, 3, 0, 0, 2, 1, 3, 1},
         {2, 1, 3, 1, 2, 3, 0, 0, 0, 0, 3, 2, 1, 3, 1, 2},
         {3, 2, 0, 0, 1, 2, 1, 3, 3, 1, 2, 1, 0, 0, 2, 3}}};
    int shift = 0;
    for (const std::uint32_t direction : kTable[subset]) {
      directions_ |= direction << shift;
      shift += 2;
    }
  }

  /// Every site has a link in the subset.
  static constexpr int kSitesForEach = 1;
  [[nodiscard]] LOCKSTEP_HD static bool has_site(const Coords& /*x*/) { return true; }

  /// The direction of this subset's link at a global site.
  [[nodiscard]] LOCKSTEP_HD int direction(const Coords& x) const {
    const int corner = (x[0] & 1) + 2 * (x[1] & 1) + 4 * (x[2] & 1) + 8 * (x[3] & 1);
    return static_cast<int>(directions_ >> 2 * corner & 3);
  }

 private:
  std::uint32_t directions_ = 0;
};

inline int subset_of_link(const Coords& global, int mu) {
  static constexpr std::array kSubsets{LinkSubset(0), LinkSubset(1), LinkSubset(2), LinkSubset(3)};
  int subset = 0;
  while (kSubsets[subset].direction(global) != mu) {
    ++subset;
  }
  return subset;
}

}  // namespace lockstep::gauge
