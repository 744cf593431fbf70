/// The sites that a lattice kernel runs over, and the shape in which it would like to run.
#pragma once

#include <array>
#include <cstdint>

#include "lockstep/exec/portable.hpp"

namespace lockstep::exec {

/// Axes of every lattice: x, y, z, t, with x fastest. Fewer dimensions leave axes of extent 1.
inline constexpr int kAxes = 4;
inline constexpr int kTime = kAxes - 1;

/// The longest axis. It keeps a launch within CUDA's 65,535 blocks along y and z.
inline constexpr int kMaxExtent = 65535;

using Coords = std::array<int, kAxes>;

LOCKSTEP_HD std::int64_t volume(const Coords& extent) {
  return std::int64_t{extent[0]} * extent[1] * extent[2] * extent[3];
}

/// Position of `x` when a box is listed with x fastest.
LOCKSTEP_HD std::int64_t position(const Coords& x, const Coords& extent) {
  return x[0] + extent[0] * (x[1] + extent[1] * (x[2] + std::int64_t{extent[2]} * x[3]));
}

/// Whole time slices of a box: `extent[kTime]` of them from `first`, in one run or in two.
struct Region {
  Coords extent{};
  int first = 0;
  int first_run = 0;  ///< Slices before the gap.
  int gap = 0;        ///< Slices left out between the two runs.

  [[nodiscard]] LOCKSTEP_HD int time(int slice) const {
    return first + slice + (slice >= first_run ? gap : 0);
  }
};

/// How a lattice kernel runs, as its static member `kShape`. Only `lanes` affects results.
struct Shape {
  int lanes = 1;           ///< Calls per site, such as one for each link.
  int tile_sites = 128;    ///< Sites of a CUDA block: a power of two, 32 or more.
  int resident_tiles = 1;  ///< Blocks that must fit on a multiprocessor; this caps the registers.
  int row_sites = 8;       ///< The tile's preferred extent along x: a power of two.
};

}  // namespace lockstep::exec
