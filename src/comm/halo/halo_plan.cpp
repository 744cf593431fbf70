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
using StageBounds = std::array<int, kStages + 1>;

StageBounds stage_bounds(const Decomposition& lattice, int depth) {
  const Coords& grid = lattice.grid();
  const int slices = lattice.global()[kTime] / grid[kTime];
  const int all = slices + 1;
  const std::int64_t sites = exec::volume(lattice.global()) / exec::volume(grid);
  if (lattice.halo_sites(depth) == 0 || sites < lattice.split().overlap_sites) {
    return {0, all, all, all};
  }
  // The outer stage also sends the time faces, so it is the thinnest. Each stage is at least as
  // deep as the halo, so that it reads only the adjacent stages. An even number of slices suits the
  // GPU's tiles.
  const int outer = std::max(depth, slices / 16 * 2);
  const int middle = std::max(depth, slices * 3 / 32 * 2);

  return {0, outer, outer + middle, all};
}

int stage_of(const StageBounds& bounds, int slice, int slices) {
  const int distance = std::min(slice, slices - 1 - slice);
  return static_cast<int>(distance >= bounds[1]) + static_cast<int>(distance >= bounds[2]);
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

bool is_in_part(const Reach& reach, const Coords& first, Coords x, int component, int part) {
  std::ranges::transform(x, first, x.begin(), std::plus<>());
  return reach.part_of == nullptr || reach.part_of(x, component) == part;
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

/// Selects the members that describe either the sending or the receiving end of the messages.
struct Endpoint {
  decltype(&held_segments) segments;
  int Segment::* peer;
  int Segment::* start;
  ValuesByPeer StagePlan::* lists;
};

constexpr Endpoint kReceiver{held_segments, &Segment::owner, &Segment::held_start,
                             &StagePlan::received};
constexpr Endpoint kSender{owned_segments, &Segment::holder, &Segment::owned_start,
                           &StagePlan::sent};

}  // namespace

std::array<StagePlan, kStages> plan_halo(const Decomposition& lattice, Reach reach, int components,
                                         int part) {
  if (lattice.places(reach.depth) * components >= std::numeric_limits<ValueIndex>::max()) {
    throw InputError("a rank's field has 2^32 values or more, halo included; use more ranks");
  }
  const Layout layout = lattice.layout(reach.depth);
  const StageBounds bounds = stage_bounds(lattice, reach.depth);
  std::array<StagePlan, kStages> plans;
  for (int stage = 0; stage < kStages; ++stage) {
    plans[stage].region = stage_region(bounds, stage, layout.extent);
  }

  const auto list = [&](const Endpoint& end, const Box& box, int component) {
    const Segment& time = box[kTime];
    const int slices = lattice.start(kTime, time.owner + 1) - lattice.start(kTime, time.owner);
    const int peer = lattice.rank_of(member_of(box, end.peer));
    const Site corner = layout.site(member_of(box, end.start));
    const Coords first = first_site(lattice, box);
    for (int t = 0; t < time.length; ++t) {
      ValuesByPeer& lists = plans[stage_of(bounds, time.owned_start + t, slices)].*end.lists;
      const exec::Region slice{.extent = {box[0].length, box[1].length, box[2].length, 1},
                               .first = t};
      exec::visit_rows(slice, 0, exec::row_count(slice), [&](const Coords& x) {
        if (is_in_part(reach, first, x, component, part)) {
          lists[peer].push_back(value_index(corner + layout.site(x), component, components));
        }
      });
    }
  };
  for (const Endpoint& end : {kReceiver, kSender}) {
    std::array<std::vector<Segment>, kAxes> segments;
    for (int axis = 0; axis < kAxes; ++axis) {
      segments[axis] = end.segments(lattice, axis, lattice.cell()[axis], layout.halo[axis]);
    }
    each_halo_box(segments, [&](const Box& box) {
      for (int component = 0; component < components; ++component) {
        if (reach.reads == nullptr || reach.reads(member_of(box, &Segment::side), component)) {
          list(end, box, component);
        }
      }
    });
  }
  return plans;
}

}  // namespace lockstep::comm
