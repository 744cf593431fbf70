/// How a region is cut into CUDA blocks.
///
/// A stencil's cost is the traffic from L2 to L1, so a block takes a compact four-dimensional tile
/// whose sites share most of their neighbours. Blocks run through all time slices within a few z
/// layers before moving on in z, which keeps the previous and the next time slice in L2.
#pragma once

#include <cstdint>

#include "lockstep/exec/region.hpp"

namespace lockstep::exec {

/// The map from CUDA block and thread indices to the sites of a region.
struct Tiling {
  static constexpr int kDivisionBits = 48;

  Region region;
  Coords bits{};                        ///< log2 of a tile's extents.
  std::array<unsigned, kAxes> masks{};  ///< A tile's extents, less one.
  unsigned tiles_x = 0;                 ///< Tiles along x.
  std::uint64_t per_tiles_x = 0;        ///< 2^48 / tiles_x, rounded up, to divide by multiplying.
  int layer_bits = 0;                   ///< log2 of the number of z tiles in one sweep of time.
  std::array<unsigned, 3> blocks{};

  /// Sets `x` to a thread's site. Returns false where the tile juts out of the region.
  LOCKSTEP_HD bool locate(const std::array<unsigned, 3>& block, unsigned thread, Coords& x) const {
    const unsigned layer = block[1] & ((1U << layer_bits) - 1);
    const auto row = static_cast<unsigned>(block[0] * per_tiles_x >> kDivisionBits);
    const std::array<unsigned, kAxes> tile{
        block[0] - row * tiles_x, row, (block[2] << layer_bits) + layer, block[1] >> layer_bits};
    bool inside = true;
    LOCKSTEP_UNROLL
    for (int axis = 0; axis < kAxes; ++axis) {
      x[axis] = static_cast<int>((tile[axis] << bits[axis]) + (thread & masks[axis]));
      thread >>= bits[axis];
      inside = inside && x[axis] < region.extent[axis];
    }
    x[kTime] = region.time(x[kTime]);
    return inside;
  }
};

/// Chooses compact tiles of `shape.tile_sites` sites that waste few threads. The region must not be
/// empty.
Tiling make_tiling(const Region& region, const Shape& shape);

}  // namespace lockstep::exec
