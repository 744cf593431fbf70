/// The sites that a lattice kernel runs over, and the kernel's launch configuration.
#pragma once

#include <array>
#include <cstdint>

#include "lockstep/exec/portable.hpp"

namespace lockstep::exec {

/// The number of axes of every lattice: x, y, z, t, with x fastest. In fewer dimensions, the unused
/// axes have extent 1.
inline constexpr int kAxes = 4;
inline constexpr int kTime = kAxes - 1;

/// The largest extent of an axis, which keeps a launch within CUDA's 65,535 blocks along y and z.
inline constexpr int kMaxExtent = 65535;

using Coords = std::array<int, kAxes>;

LOCKSTEP_HD std::int64_t volume(const Coords& extent) {
  return std::int64_t{extent[0]} * extent[1] * extent[2] * extent[3];
}

/// Returns the lexicographic index of `x` in a box, with x fastest.
LOCKSTEP_HD std::int64_t position(const Coords& x, const Coords& extent) {
  return x[0] + extent[0] * (x[1] + extent[1] * (x[2] + std::int64_t{extent[2]} * x[3]));
}

/// A set of `extent[kTime]` whole time slices of a box. The slices begin at `first`, and form one
/// contiguous run, or two runs with a gap between them.
struct Region {
  Coords extent{};
  int first = 0;
  int first_run = 0;  ///< Slices before the gap.
  int gap = 0;        ///< Slices left out between the two runs.

  /// Returns the time coordinate of the region's slice number `slice`.
  [[nodiscard]] LOCKSTEP_HD int time(int slice) const {
    return first + slice + (slice >= first_run ? gap : 0);
  }
};

/// A lattice kernel's launch configuration, which the kernel declares as its static member
/// `kShape`. Only `lanes` affects results.
struct Shape {
  int lanes = 1;           ///< Calls per site, such as one for each link.
  int tile_sites = 128;    ///< Sites of a CUDA block: a power of two, 32 or more.
  int resident_tiles = 1;  ///< Blocks that must fit on a multiprocessor; this caps the registers.
  int row_sites = 8;       ///< The tile's preferred extent along x: a power of two.
};

}  // namespace lockstep::exec
