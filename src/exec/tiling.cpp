/// Chooses a region's tile extents by a cost model, and the order in which blocks visit the tiles.

#include "lockstep/exec/tiling.hpp"

#include <bit>
#include <cstdlib>
#include <limits>

namespace lockstep::exec {
namespace {

/// The most sites of a time slice that are visited before moving on in time. Three such slices of
/// SU(3) links take 9 MB of L2.
constexpr std::int64_t kSweepSites = 8192;

/// The cost model's relative slow-downs: for each halving or doubling of the preferred row length,
/// and for a tile's faces, whose neighbours come from L2.
constexpr double kRowPenalty = 0.08;
constexpr double kFacePenalty = 0.1;

int log2_of(int power_of_two) { return std::countr_zero(static_cast<unsigned>(power_of_two)); }

unsigned tiles_along(int extent, int bits) { return ((extent - 1U) >> bits) + 1; }

double cost(const Coords& extent, const Coords& bits, int row_bits) {
  double tiles = tiles_along(extent[0], bits[0]);
  double slowdown = 1 + kRowPenalty * std::abs(bits[0] - row_bits);
  for (int axis = 1; axis < kAxes; ++axis) {
    tiles *= tiles_along(extent[axis], bits[axis]);
    slowdown += kFacePenalty / (1 << bits[axis]);
  }
  return tiles * slowdown;
}

Coords cheapest_tile(const Coords& extent, const Shape& shape) {
  const int total = log2_of(shape.tile_sites);
  Coords best{};
  double min_cost = std::numeric_limits<double>::infinity();
  for (int t = 0; t <= total; ++t) {
    for (int z = 0; t + z <= total; ++z) {
      for (int y = 0; t + z + y <= total; ++y) {
        const Coords bits{total - t - z - y, y, z, t};
        if (const double c = cost(extent, bits, log2_of(shape.row_sites)); c < min_cost) {
          min_cost = c;
          best = bits;
        }
      }
    }
  }
  return best;
}

}  // namespace

Tiling make_tiling(const Region& region, const Shape& shape) {
  const Coords& extent = region.extent;
  Tiling tiling{.region = region, .bits = cheapest_tile(extent, shape)};
  std::array<unsigned, kAxes> tiles{};
  for (int axis = 0; axis < kAxes; ++axis) {
    tiles[axis] = tiles_along(extent[axis], tiling.bits[axis]);
    tiling.masks[axis] = (1U << tiling.bits[axis]) - 1;
  }
  const std::int64_t layer_sites = std::int64_t{extent[0]} * extent[1] << tiling.bits[2];
  int& layer_bits = tiling.layer_bits;
  while (layer_sites << (layer_bits + 1) <= kSweepSites && tiles[2] % (2U << layer_bits) == 0 &&
         tiles[kTime] << (layer_bits + 1) <= kMaxExtent) {
    ++layer_bits;
  }
  tiling.tiles_x = tiles[0];
  tiling.per_tiles_x = (std::uint64_t{1} << Tiling::kDivisionBits) / tiles[0] + 1;
  tiling.blocks = {tiles[0] * tiles[1], tiles[kTime] << layer_bits, tiles[2] >> layer_bits};
  return tiling;
}

}  // namespace lockstep::exec
