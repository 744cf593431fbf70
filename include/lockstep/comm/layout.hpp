/// Where a rank's sites and their halo lie in memory, and how a kernel steps between them.
#pragma once

#include <array>
#include <cstdint>

#include "lockstep/exec/region.hpp"

namespace lockstep::comm {

using exec::Coords;
using exec::kAxes;
using exec::kTime;

/// A site's index in a rank's fields. Adding one `Axis` offset per axis gives a neighbour's index.
using Site = std::int32_t;

/// The number of sites whose words a field interleaves, so that 16-byte words fill a 128-byte cache
/// line.
inline constexpr int kSitesPerGroup = 8;

/// The index offsets from one site to its neighbours along one axis.
struct Axis {
  static constexpr int kReach = 2;

  int direction;
  std::array<Site, 2 * kReach + 1> offsets;

  /// What to add to the site to go `steps` along the axis, for |steps| <= kReach.
  [[nodiscard]] LOCKSTEP_HD Site operator[](int steps) const { return offsets[kReach + steps]; }
};

/// The memory layout of a rank's box and halo. Each axis is stored as a ring: the owned sites, the
/// halo above them, and then the halo below them. So rows start on a cache line, and a row's two
/// halos share one cache line.
struct Layout {
  Coords global{};  ///< Extents of the whole lattice.
  Coords origin{};  ///< Global coordinates of local site zero.
  Coords extent{};  ///< Extents of the sites that this rank owns.
  Coords halo{};    ///< Halo depth; 0 along an axis that isn't split.
  Coords last{};    ///< The last coordinate of each ring.
  Coords stride{};
  Site places = 0;  ///< Sites stored in a field: owned sites, halo and padding.

  /// Returns the index of the site at local coordinates `x`, each from 0 to `last`.
  [[nodiscard]] LOCKSTEP_HD Site site(const Coords& x) const {
    return x[0] + x[1] * stride[1] + x[2] * stride[2] + x[3] * stride[3];
  }

  [[nodiscard]] LOCKSTEP_HD Coords global_site(const Coords& x) const {
    return {x[0] + origin[0], x[1] + origin[1], x[2] + origin[2], x[3] + origin[3]};
  }

  /// Returns an owned site's lexicographic index in the whole lattice, which is the same for every
  /// decomposition.
  [[nodiscard]] LOCKSTEP_HD std::int64_t global_index(const Coords& x) const {
    return exec::position(global_site(x), global);
  }

  /// Returns the offsets to the neighbours of site `x` along one direction.
  [[nodiscard]] LOCKSTEP_HD Axis axis(const Coords& x, int direction) const {
    // Selecting, not indexing, keeps `x` in registers.
    const int low = direction == 0 ? x[0] : x[1];
    const int high = direction == 2 ? x[2] : x[3];
    const int here = direction < 2 ? low : high;
    Axis result{direction, {}};
    int ahead = here;
    int behind = here;
    LOCKSTEP_UNROLL
    for (int steps = 1; steps <= Axis::kReach; ++steps) {
      ahead = ahead == last[direction] ? 0 : ahead + 1;
      behind = behind == 0 ? last[direction] : behind - 1;
      result.offsets[Axis::kReach + steps] = (ahead - here) * stride[direction];
      result.offsets[Axis::kReach - steps] = (behind - here) * stride[direction];
    }
    return result;
  }

  [[nodiscard]] exec::Region owned() const { return {.extent = extent}; }
};

}  // namespace lockstep::comm
