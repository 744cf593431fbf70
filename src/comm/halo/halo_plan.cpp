/// Lists the halo values that a rank sends and receives. Each axis is cut into segments with a
/// single owner, and a product of four segments is a box that travels between one pair of ranks.

#include "comm/halo/halo_plan.hpp"

#include <algorithm>
#include <limits>

#include "lockstep/error.hpp"

namespace lockstep::comm {
namespace {

/// A range of coordinates along one axis. The cell `holder` stores the range, in its box or its
/// halo, and the cell `owner` computes it.
struct Segment {
  int holder;
  int owner;
  int held_start;  ///< The first coordinate in the holder's `Layout`.
  int owned_start;
  int length;
  int side;  ///< -1 or +1 in the holder's halo, and otherwise 0.
};

/// Returns the segments that make up a cell's extent along an axis, halo included.
std::vector<Segment> held_segments(const Decomposition& lattice, int axis, int cell, int depth) {
  const int period = lattice.global()[axis];
  const int origin = lattice.start(axis, cell);
  const int extent = lattice.start(axis, cell + 1) - origin;
  std::vector<Segment> segments;
  for (int x = -depth; x < extent + depth; x += segments.back().length) {
    const int global = ((origin + x) % period + period) % period;
    const int owner = lattice.owner(axis, global);
    segments.push_back(
        {.holder = cell,
         .owner = owner,
         .held_start = x < 0 ? x + extent + 2 * depth : x,
         .owned_start = global - lattice.start(axis, owner),
         .length = std::min(lattice.start(axis, owner + 1) - global, extent + depth - x),
         .side = static_cast<int>(x >= extent) - static_cast<int>(x < 0)});
  }
  return segments;
}

/// Returns the segments that a cell owns, whichever cells hold them.
std::vector<Segment> owned_segments(const Decomposition& lattice, int axis, int cell, int depth) {
  std::vector<Segment> segments;
  for (int holder = 0; holder < lattice.grid()[axis]; ++holder) {
    std::ranges::copy_if(held_segments(lattice, axis, holder, depth), std::back_inserter(segments),
                         [&](const Segment& segment) { return segment.owner == cell; });
  }
  return segments;
}

/// Stage s of a box holds the slices whose distance from its nearer end in time lies in
/// [bounds[s], bounds[s + 1]).
using StageBounds = std::vector<int>;

StageBounds stage_bounds(const Decomposition& lattice, int depth) {
  const Coords& grid = lattice.grid();
  const int slices = lattice.global()[kTime] / grid[kTime];
  const int all = slices + 1;
  const std::int64_t sites = exec::volume(lattice.global()) / exec::volume(grid);
  if (lattice.halo_sites(depth) == 0 || sites < lattice.split().overlap_sites) {
    return {0, all};
  }
  // A stage's messages have until the stage before it comes round again. A network takes nearly as
  // long as the kernels, and so it gets the time of two stages.
  const bool has_network = lattice.topology().nodes() > 1 || lattice.split().remote_neighbours;
  const int stages = has_network ? 4 : 3;
  // The outer stage also sends the time faces, so it is the thinnest. Each stage is at least as
  // deep as the halo, so that it reads only the adjacent stages. An even number of slices suits the
  // GPU's tiles.
  StageBounds bounds{0, std::max(depth, slices / 16 * 2)};
  const int thickness = std::max(depth, slices * 3 / (16 * (stages - 1)) * 2);
  while (std::ssize(bounds) < stages) {
    bounds.push_back(bounds.back() + thickness);
  }
  bounds.push_back(std::max(all, bounds.back()));
  return bounds;
}

int stage_of(const StageBounds& bounds, int slice, int slices) {
  const int distance = std::min(slice, slices - 1 - slice);
  return static_cast<int>(std::ranges::upper_bound(bounds, distance) - bounds.begin()) - 1;
}

exec::Region stage_region(const StageBounds& bounds, int stage, Coords extent) {
  const int inside = std::max(0, extent[kTime] - 2 * bounds[stage]);
  const int gap = std::max(0, extent[kTime] - 2 * bounds[stage + 1]);
  extent[kTime] = inside - gap;
  return {.extent = extent, .first = bounds[stage], .first_run = extent[kTime] / 2, .gap = gap};
}

using Box = std::array<Segment, kAxes>;

Coords member_of(const Box& box, int Segment::* member) {
  return {box[0].*member, box[1].*member, box[2].*member, box[3].*member};
}

/// Returns the global coordinates of a box's first site.
Coords first_site(const Decomposition& lattice, const Box& box) {
  Coords first{};
  for (int axis = 0; axis < kAxes; ++axis) {
    first[axis] = lattice.start(axis, box[axis].owner) + box[axis].owned_start;
  }
  return first;
}

int part_of_value(const Reach& reach, const Coords& first, Coords x, int component) {
  std::ranges::transform(x, first, x.begin(), std::plus<>());
  return reach.part_of == nullptr ? 0 : reach.part_of(x, component);
}

/// Visits each product of four segments that lies in a halo. A holder and an owner visit their
/// common boxes in the same order, because each axis lists its segments in the holder's order.
template <class Visit>
void each_halo_box(const std::array<std::vector<Segment>, kAxes>& segments, const Visit& visit) {
  for (const Segment& t : segments[3]) {
    for (const Segment& z : segments[2]) {
      for (const Segment& y : segments[1]) {
        for (const Segment& x : segments[0]) {
          if (const Box box{x, y, z, t}; member_of(box, &Segment::side) != Coords{}) {
            visit(box);
          }
        }
      }
    }
  }
}

/// Selects the members that describe one list: which boxes it covers, the cell at their other end,
/// and the cell in whose field the list's indices lie.
struct Listing {
  decltype(&held_segments) segments;
  int Segment::* peer;
  int Segment::* indexed;
  int Segment::* start;
  ValuesByPeer StagePlan::* lists;
};

constexpr std::array<Listing, 3> kListings{
    {{held_segments, &Segment::owner, &Segment::holder, &Segment::held_start, &StagePlan::received},
     {owned_segments, &Segment::holder, &Segment::owner, &Segment::owned_start, &StagePlan::sent},
     {owned_segments, &Segment::holder, &Segment::holder, &Segment::held_start,
      &StagePlan::destinations}}};

}  // namespace

std::vector<HaloSide> halo_sides(const Decomposition& lattice, Reach reach, int components) {
  const Coords& grid = lattice.grid();
  std::vector<HaloSide> sides;
  const exec::Region around{.extent = {3, 3, 3, 3}};
  exec::visit_rows(around, 0, exec::row_count(around), [&](Coords side) {
    Coords cell{};
    double sites = 1;
    for (int axis = 0; axis < kAxes; ++axis) {
      const int depth = grid[axis] > 1 || lattice.split().halo_everywhere ? reach.depth : 0;
      --side[axis];
      cell[axis] = (lattice.cell()[axis] + side[axis] + grid[axis]) % grid[axis];
      sites *= side[axis] == 0 ? lattice.extent()[axis] : depth;
    }
    int read = 0;
    for (int component = 0; side != Coords{} && component < components; ++component) {
      read += reach.reads == nullptr || reach.reads(side, component) ? 1 : 0;
    }
    sides.push_back({lattice.rank_of(cell), sites * read});
  });
  return sides;
}

HaloPlan plan_halo(const Decomposition& lattice, Reach reach, int components) {
  if (lattice.places(reach.depth) * components >= std::numeric_limits<ValueIndex>::max()) {
    throw InputError("a rank's field has 2^32 values or more, halo included; use more ranks");
  }
  const StageBounds bounds = stage_bounds(lattice, reach.depth);
  std::vector<StagePlan> stages;
  for (int stage = 0; stage + 1 < std::ssize(bounds); ++stage) {
    stages.push_back({.region = stage_region(bounds, stage, lattice.extent())});
  }
  HaloPlan plan(reach.parts, stages);

  const auto list = [&](const Listing& listing, const Box& box, int component) {
    const Segment& time = box[kTime];
    const int slices = lattice.start(kTime, time.owner + 1) - lattice.start(kTime, time.owner);
    const int peer = lattice.rank_of(member_of(box, listing.peer));
    const Layout layout = lattice.at(member_of(box, listing.indexed)).layout(reach.depth);
    const Site corner = layout.site(member_of(box, listing.start));
    const Coords first = first_site(lattice, box);
    for (int t = 0; t < time.length; ++t) {
      const int stage = stage_of(bounds, time.owned_start + t, slices);
      const exec::Region slice{.extent = {box[0].length, box[1].length, box[2].length, 1},
                               .first = t};
      std::vector<std::vector<ValueIndex>*> of_part(reach.parts);
      exec::visit_rows(slice, 0, exec::row_count(slice), [&](const Coords& x) {
        const int part = part_of_value(reach, first, x, component);
        if (of_part[part] == nullptr) {
          of_part[part] = &(plan[part][stage].*listing.lists)[peer];
        }
        of_part[part]->push_back(value_index(corner + layout.site(x), component, components));
      });
    }
  };
  const Coords halo = lattice.layout(reach.depth).halo;
  for (const Listing& listing : kListings) {
    std::array<std::vector<Segment>, kAxes> segments;
    for (int axis = 0; axis < kAxes; ++axis) {
      segments[axis] = listing.segments(lattice, axis, lattice.cell()[axis], halo[axis]);
    }
    each_halo_box(segments, [&](const Box& box) {
      for (int component = 0; component < components; ++component) {
        if (reach.reads == nullptr || reach.reads(member_of(box, &Segment::side), component)) {
          list(listing, box, component);
        }
      }
    });
  }
  return plan;
}

}  // namespace lockstep::comm
