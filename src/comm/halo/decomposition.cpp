/// Chooses the grid of ranks for a lattice, and lays out each rank's box in memory.

#include "lockstep/comm/decomposition.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <optional>
#include <tuple>

#include "exec/share.hpp"
#include "lockstep/error.hpp"

namespace lockstep::comm {
namespace {

constexpr std::string_view kAxisNames = "xyzt";

double product(const Coords& c) { return double{1} * c[0] * c[1] * c[2] * c[3]; }

Coords largest_box(const Coords& global, const Coords& grid) {
  Coords box{};
  for (int axis = 0; axis < kAxes; ++axis) {
    box[axis] = (global[axis] + grid[axis] - 1) / grid[axis];
  }
  return box;
}

/// Returns a key that orders candidate grids: by the largest box's surface, then by its volume, and
/// then in favour of splitting the slow axes, whose faces are contiguous in memory.
auto grid_cost(const Coords& global, const Coords& grid) {
  const Coords box = largest_box(global, grid);
  double surface = 0;
  for (int axis = 0; axis < kAxes; ++axis) {
    surface += grid[axis] > 1 ? product(box) / box[axis] : 0;
  }
  return std::tuple(surface, product(box), grid);
}

std::vector<int> divisors(int n, int limit) {
  std::vector<int> found;
  for (int d = 1; d <= std::min(n, limit); ++d) {
    if (n % d == 0) {
      found.push_back(d);
    }
  }
  return found;
}

Coords choose_grid(const Coords& global, int ranks) {
  std::optional<Coords> best;
  for (const int x : divisors(ranks, global[0])) {
    for (const int y : divisors(ranks / x, global[1])) {
      for (const int z : divisors(ranks / x / y, global[2])) {
        const Coords grid{x, y, z, ranks / x / y / z};
        if (grid[kTime] <= global[kTime] &&
            (!best || grid_cost(global, grid) < grid_cost(global, *best))) {
          best = grid;
        }
      }
    }
  }
  if (!best) {
    throw InputError(
        fmt::format("every grid of {} ranks leaves a rank no site of the {} lattice; use fewer "
                    "ranks, or a count with smaller factors",
                    ranks, to_string(global)));
  }
  return *best;
}

void check_grid(const Coords& global, const Coords& grid, int ranks) {
  for (int axis = 0; axis < kAxes; ++axis) {
    if (grid[axis] > global[axis]) {
      throw InputError(fmt::format(
          "grid {} leaves a rank no site: it puts {} ranks along {}, where the {} lattice has {}",
          to_string(grid), grid[axis], kAxisNames[axis], to_string(global), global[axis]));
    }
  }
  if (std::ranges::min(grid) < 1 || product(grid) != ranks) {
    throw InputError(fmt::format("grid {} needs {} ranks, but the run has {}", to_string(grid),
                                 product(grid), ranks));
  }
}

/// Returns a box's extents in memory, with its halo. Long rows are also padded, so that each row
/// starts a cache line.
Coords padded(Coords extent, const Coords& halo) {
  const int alignment = extent[0] >= 2 * kSitesPerGroup ? kSitesPerGroup : 1;
  for (int axis = 0; axis < kAxes; ++axis) {
    extent[axis] += 2 * halo[axis];
  }
  extent[0] = halo[0] > 0 ? exec::round_up(extent[0], alignment) : extent[0];
  return extent;
}

}  // namespace

std::string to_string(const Coords& extent) {
  return fmt::format("{}x{}x{}x{}", extent[0], extent[1], extent[2], extent[3]);
}

Decomposition::Decomposition(const Coords& global, const Split& split, int ranks, int rank)
    : global_(global), split_(split) {
  constexpr double kMaxSites = 0x1p48;
  if (std::ranges::min(global) < 1) {
    throw InputError(fmt::format("the {} lattice has no sites", to_string(global)));
  }
  if (std::ranges::max(global) > exec::kMaxExtent || product(global) > kMaxSites) {
    throw InputError(
        fmt::format("the {} lattice is too big for memory and for its indices: the limits are {} "
                    "sites along an axis, and 2^48 in all",
                    to_string(global), exec::kMaxExtent));
  }
  if (split_.grid == Coords{}) {
    split_.grid = choose_grid(global, ranks);
  }
  check_grid(global, split_.grid, ranks);
  for (int axis = 0; axis < kAxes; ++axis) {
    cell_[axis] = rank % split_.grid[axis];
    rank /= split_.grid[axis];
  }
}

int Decomposition::start(int axis, int cell) const {
  return static_cast<int>(std::int64_t{global_[axis]} * cell / grid()[axis]);
}

int Decomposition::owner(int axis, int coordinate) const {
  return static_cast<int>(((coordinate + std::int64_t{1}) * grid()[axis] - 1) / global_[axis]);
}

int Decomposition::rank_of(const Coords& cell) const {
  return static_cast<int>(exec::position(cell, grid()));
}

Coords Decomposition::origin() const {
  Coords first{};
  for (int axis = 0; axis < kAxes; ++axis) {
    first[axis] = start(axis, cell_[axis]);
  }
  return first;
}

Coords Decomposition::extent() const {
  Coords length{};
  for (int axis = 0; axis < kAxes; ++axis) {
    length[axis] = start(axis, cell_[axis] + 1) - start(axis, cell_[axis]);
  }
  return length;
}

Coords Decomposition::halo(int depth) const {
  Coords depths{};
  for (int axis = 0; axis < kAxes; ++axis) {
    depths[axis] = grid()[axis] > 1 || split_.halo_everywhere ? depth : 0;
  }
  return depths;
}

double Decomposition::places(int halo_depth) const {
  return product(padded(largest_box(global_, grid()), halo(halo_depth))) + kSitesPerGroup;
}

double Decomposition::halo_sites(int halo_depth) const {
  const Coords box = largest_box(global_, grid());
  Coords outer = halo(halo_depth);
  for (int axis = 0; axis < kAxes; ++axis) {
    outer[axis] = box[axis] + 2 * outer[axis];
  }
  return product(outer) - product(box);
}

Layout Decomposition::layout(int halo_depth) const {
  if (places(halo_depth) > std::numeric_limits<Site>::max()) {
    throw InputError(fmt::format(
        "the {} lattice on grid {} gives a rank more than 2^31 sites with its halo; use more ranks",
        to_string(global_), to_string(grid())));
  }
  Layout layout{
      .global = global_, .origin = origin(), .extent = extent(), .halo = halo(halo_depth)};
  const Coords outer = padded(layout.extent, layout.halo);
  Site stride = 1;
  for (int axis = 0; axis < kAxes; ++axis) {
    layout.last[axis] = layout.extent[axis] + 2 * layout.halo[axis] - 1;
    layout.stride[axis] = stride;
    stride *= outer[axis];
  }
  layout.places = exec::round_up(stride, kSitesPerGroup);
  return layout;
}

}  // namespace lockstep::comm
