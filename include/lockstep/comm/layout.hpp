/// Where a rank's sites and their halo lie in memory, and how a kernel steps between them.
#pragma once

#include <array>
#include <cstdint>

#include "lockstep/exec/region.hpp"

namespace lockstep::comm {

using exec::Coords;
using exec::kAxes;
using exec::kTime;

/// A site's place in a rank's fields. Adding one `Axis` offset per axis gives a neighbour.
using Site = std::int32_t;

/// Sites whose words are interleaved in a field, so that 16-byte words fill a 128-byte line.
inline constexpr int kSitesPerGroup = 8;

/// One axis as seen from one site.
struct Axis {
  static constexpr int kReach = 2;

  int direction;
  std::array<Site, 2 * kReach + 1> offsets;

  /// What to add to the site to go `steps` along the axis, for |steps| <= kReach.
  [[nodiscard]] LOCKSTEP_HD Site operator[](int steps) const { return offsets[kReach + steps]; }
};

/// A rank's box, padded with a halo along the axes that are split and wrapped along the others.
struct Layout {
  Coords global{};  ///< Extents of the whole lattice.
  Coords origin{};  ///< Global coordinates of local site zero.
  Coords extent{};  ///< Extents of the sites that this rank owns.
  Coords halo{};    ///< Halo depth; 0 where the box wraps around by itself.
  Coords stride{};
  Coords period{};  ///< Offset of one turn around an axis that wraps; 0 where there is a halo.
  Site first = 0;   ///< Place of local site zero.
  Site places = 0;  ///< Places in a field: owned sites, halo and padding.

  /// The place of local coordinates, which may lie in the halo.
  [[nodiscard]] LOCKSTEP_HD Site site(const Coords& x) const {
    return first + x[0] + x[1] * stride[1] + x[2] * stride[2] + x[3] * stride[3];
  }

  /// The index of an owned site that is the same for every decomposition.
  [[nodiscard]] LOCKSTEP_HD std::int64_t global_index(const Coords& x) const {
    return exec::position({x[0] + origin[0], x[1] + origin[1], x[2] + origin[2], x[3] + origin[3]},
                          global);
  }

  [[nodiscard]] LOCKSTEP_HD Axis axis(const Coords& x, int direction) const {
    // Selecting, not indexing, keeps `x` in registers.
    const int low = direction == 0 ? x[0] : x[1];
    const int high = direction == 2 ? x[2] : x[3];
    const int last = extent[direction] - 1;
    int ahead = direction < 2 ? low : high;
    int behind = ahead;
    Axis result{direction, {}};
    Site forward = 0;
    Site backward = 0;
    LOCKSTEP_UNROLL
    for (int steps = 1; steps <= Axis::kReach; ++steps) {
      forward += stride[direction] - (ahead == last ? period[direction] : 0);
      backward -= stride[direction] - (behind == 0 ? period[direction] : 0);
      ahead = ahead == last ? 0 : ahead + 1;
      behind = behind == 0 ? last : behind - 1;
      result.offsets[Axis::kReach + steps] = forward;
      result.offsets[Axis::kReach - steps] = backward;
    }
    return result;
  }

  [[nodiscard]] exec::Region owned() const { return {.extent = extent}; }
};

}  // namespace lockstep::comm
