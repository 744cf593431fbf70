/// Divides the links into subsets such that no plaquette and no rectangle has two links of one
/// subset, on a lattice whose extents are even and at least 4.
///
/// Two links along mu share such a loop if they lie one or two steps apart along another axis nu,
/// or one step along mu and at most one along nu. A link's colour is the sum modulo 4 of a number
/// for each coordinate across it, which differs within two steps. If all extents are multiples of
/// 4, that number is the coordinate itself, and twice the coordinate along mu is added, which
/// leaves 16 subsets. On any other axis the numbers begin with 0, 1, 2, 0, 1, 2. The parity along
/// mu then counts by itself, and there are 32 subsets.
#pragma once

#include <array>
#include <utility>

#include "gauge/lattice/box.hpp"

namespace lockstep::gauge {

class RectangleSubset {
 public:
  /// About one site in so many has a link in a subset.
  static constexpr int kSitesForEach = 4;

  /// Bit mu of `uneven_axes` is set if that axis's extent is not a multiple of 4.
  constexpr RectangleSubset(int subset, int uneven_axes)
      : uneven_axes_(uneven_axes),
        direction_(subset % kDirections),
        colour_(subset / kDirections) {}

  static int uneven_axes_of(const Theory& theory) {
    int axes = 0;
    for (int mu = 0; mu < kDirections; ++mu) {
      axes |= static_cast<int>(has_axis(theory.geometry, mu) && theory.size[mu] % 4 != 0) << mu;
    }
    return axes;
  }

  static constexpr int count(int uneven_axes) { return (uneven_axes == 0 ? 4 : 8) * kDirections; }

  /// The colour of the link at a global site.
  LOCKSTEP_HD static int colour(const Coords& x, int mu, int uneven_axes) {
    constexpr int kLead = 6;
    int across = 0;
    LOCKSTEP_UNROLL
    for (int nu = 0; nu < kDirections; ++nu) {
      const int uneven = x[nu] < kLead ? x[nu] % 3 : x[nu] - kLead;
      const int number = (uneven_axes >> nu & 1) != 0 ? uneven : x[nu];
      across += nu == mu ? 0 : number;
    }
    const int parity = coordinate(x, mu) & 1;
    return uneven_axes == 0 ? (across + 2 * parity) & 3 : (across & 3) + 4 * parity;
  }

  [[nodiscard]] LOCKSTEP_HD bool has_site(const Coords& x) const {
    return colour(x, direction_, uneven_axes_) == colour_;
  }
  [[nodiscard]] LOCKSTEP_HD int direction(const Coords& /*x*/) const { return direction_; }

 private:
  int uneven_axes_;
  int direction_;
  int colour_;
};

/// The function that gives a link's subset, as `comm::Reach` takes it.
inline auto rectangle_subset_of_link(int uneven_axes) {
  return []<int... Axes>(std::integer_sequence<int, Axes...> /*all*/) {
    return std::array{+[](const Coords& global, int mu) {
      return mu + kDirections * RectangleSubset::colour(global, mu, Axes);
    }...};
  }(std::make_integer_sequence<int, kAllAxes + 1>())[uneven_axes];
}

}  // namespace lockstep::gauge
