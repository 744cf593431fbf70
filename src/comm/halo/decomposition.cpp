/// Chooses the grid of ranks for a lattice, and lays out each rank's box in memory.

#include "lockstep/comm/decomposition.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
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

/// A grid of ranks, and the block of it that shares a node.
struct NodeGrid {
  Coords grid;
  Coords block;
};

/// Returns a key that orders candidates: by the cost of the busiest rank's faces, then by the
/// largest box's volume, and then in favour of splitting the slow axes and of keeping their faces
/// within a node.
auto grid_cost(const Coords& global, const NodeGrid& candidate) {
  // The network is about this much slower than the links within a node.
  constexpr int kNetworkCost = 7;
  // Of the seven links that cross a pair of faces, four cross one of them.
  constexpr double kLargerFace = 8.0 / 7;
  // A face normal to x fills only part of each memory sector. That triples its cost, once the box
  // is too large for a GPU's cache.
  constexpr int kRowEndCost = 3;
  constexpr double kCachedSites = 1 << 16;
  const auto& [grid, block] = candidate;
  const Coords box = largest_box(global, grid);
  const bool is_cached = product(global) / product(grid) <= kCachedSites;
  double cost = 0;
  for (int axis = 0; axis < kAxes; ++axis) {
    const int faces = grid[axis] > 1 ? 2 : 0;
    const double outer_faces = block[axis] == 1 ? 2 : kLargerFace;
    const double leaving = block[axis] == grid[axis] ? 0 : outer_faces;
    const int face_cost = axis == 0 && !is_cached ? kRowEndCost : 1;
    cost += (face_cost * faces + kNetworkCost * leaving) * product(box) / box[axis];
  }
  return std::tuple(cost, product(box), grid, block);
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

/// Returns the ways to write `count` as a product of four factors that are within `limits`.
std::vector<Coords> factorisations(int count, const Coords& limits) {
  std::vector<Coords> found;
  for (const int x : divisors(count, limits[0])) {
    for (const int y : divisors(count / x, limits[1])) {
      for (const int z : divisors(count / x / y, limits[2])) {
        if (const int t = count / x / y / z; t <= limits[kTime]) {
          found.push_back({x, y, z, t});
        }
      }
    }
  }
  return found;
}

/// Returns the cheapest of the grids, with its cheapest block of `block_size` cells.
NodeGrid choose_grid(const Coords& global, const std::vector<Coords>& grids, int block_size) {
  std::vector<NodeGrid> candidates;
  for (const Coords& grid : grids) {
    for (const Coords& block : factorisations(block_size, grid)) {
      if (std::ranges::equal(grid, block, [](int all, int part) { return all % part == 0; })) {
        candidates.push_back({grid, block});
      }
    }
  }
  return std::ranges::min(candidates, {}, [&](const NodeGrid& c) { return grid_cost(global, c); });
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

Decomposition::Decomposition(const Coords& global, const Split& split, const Topology& topology,
                             int rank)
    : global_(global), split_(split), topology_(std::make_shared<Topology>(topology)) {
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
  std::vector<Coords> grids{split.grid};
  if (split.grid == Coords{}) {
    grids = factorisations(topology.ranks(), global);
  } else {
    check_grid(global, split.grid, topology.ranks());
  }
  if (grids.empty()) {
    throw InputError(
        fmt::format("every grid of {} ranks leaves a rank no site of the {} lattice; use fewer "
                    "ranks, or a count with smaller factors",
                    topology.ranks(), to_string(global)));
  }
  const NodeGrid chosen = choose_grid(global, grids, topology.block_size());
  split_.grid = chosen.grid;
  node_block_ = chosen.block;
  int block = topology.slot_of(rank) / topology.block_size();
  int within = topology.slot_of(rank) % topology.block_size();
  for (int axis = 0; axis < kAxes; ++axis) {
    const int blocks = split_.grid[axis] / node_block_[axis];
    cell_[axis] = block % blocks * node_block_[axis] + within % node_block_[axis];
    block /= blocks;
    within /= node_block_[axis];
  }
}

Decomposition Decomposition::at(const Coords& cell) const {
  Decomposition other = *this;
  other.cell_ = cell;
  return other;
}

int Decomposition::start(int axis, int cell) const {
  return static_cast<int>(std::int64_t{global_[axis]} * cell / grid()[axis]);
}

int Decomposition::owner(int axis, int coordinate) const {
  return static_cast<int>(((coordinate + std::int64_t{1}) * grid()[axis] - 1) / global_[axis]);
}

int Decomposition::rank_of(const Coords& cell) const {
  int block = 0;
  int within = 0;
  for (int axis = kAxes - 1; axis >= 0; --axis) {
    block = block * (grid()[axis] / node_block_[axis]) + cell[axis] / node_block_[axis];
    within = within * node_block_[axis] + cell[axis] % node_block_[axis];
  }
  return topology_->rank_at(block * topology_->block_size() + within);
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
