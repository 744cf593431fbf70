#include "comm/halo/halo_plan.hpp"

#include <algorithm>
#include <limits>

#include "lockstep/error.hpp"

namespace lockstep::comm {
namespace {

/// Consecutive coordinates along one axis that one cell holds and one cell owns.
struct Run {
  int holder;
  int owner;
  int held_start;  ///< On the holder's ring.
  int owned_start;
  int length;
  int side;  ///< -1 or +1 in the holder's halo, and otherwise 0.
};

/// The runs that make up a cell's extent along an axis, halo included.
std::vector<Run> held_runs(const Decomposition& lattice, int axis, int cell, int depth) {
  const int period = lattice.global()[axis];
  const int origin = lattice.start(axis, cell);
  const int extent = lattice.start(axis, cell + 1) - origin;
  std::vector<Run> runs;
  for (int x = -depth; x < extent + depth; x += runs.back().length) {
    const int global = ((origin + x) % period + period) % period;
    const int owner = lattice.owner(axis, global);
    runs.push_back({.holder = cell,
                    .owner = owner,
                    .held_start = x < 0 ? x + extent + 2 * depth : x,
                    .owned_start = global - lattice.start(axis, owner),
                    .length = std::min(lattice.start(axis, owner + 1) - global, extent + depth - x),
                    .side = static_cast<int>(x >= extent) - static_cast<int>(x < 0)});
  }
  return runs;
}

/// The runs that a cell owns, wherever they are held.
std::vector<Run> owned_runs(const Decomposition& lattice, int axis, int cell, int depth) {
  std::vector<Run> runs;
  for (int holder = 0; holder < lattice.grid()[axis]; ++holder) {
    std::ranges::copy_if(held_runs(lattice, axis, holder, depth), std::back_inserter(runs),
                         [&](const Run& run) { return run.owner == cell; });
  }
  return runs;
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
  // deep as the halo, so that it reads only the stages next to it. Even depths suit the tiles.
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

using Box = std::array<Run, kAxes>;

Coords member_of(const Box& box, int Run::* member) {
  return {box[0].*member, box[1].*member, box[2].*member, box[3].*member};
}

/// In global coordinates.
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

/// Visits the halo boxes that the runs span. Holder and owner visit those that they share in the
/// same order, because each axis lists its runs in the holder's order.
template <class Visit>
void each_halo_box(const std::array<std::vector<Run>, kAxes>& runs, const Visit& visit) {
  for (const Run& t : runs[3]) {
    for (const Run& z : runs[2]) {
      for (const Run& y : runs[1]) {
        for (const Run& x : runs[0]) {
          if (const Box box{x, y, z, t}; member_of(box, &Run::side) != Coords{}) {
            visit(box);
          }
        }
      }
    }
  }
}

/// One end of the messages.
struct End {
  decltype(&held_runs) runs;
  int Run::* peer;
  int Run::* start;
  ValuesByPeer StagePlan::* lists;
};

constexpr End kReceiver{held_runs, &Run::owner, &Run::held_start, &StagePlan::received};
constexpr End kSender{owned_runs, &Run::holder, &Run::owned_start, &StagePlan::sent};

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

  const auto list = [&](const End& end, const Box& box, int component) {
    const Run& time = box[kTime];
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
  for (const End& end : {kReceiver, kSender}) {
    std::array<std::vector<Run>, kAxes> runs;
    for (int axis = 0; axis < kAxes; ++axis) {
      runs[axis] = end.runs(lattice, axis, lattice.cell()[axis], layout.halo[axis]);
    }
    each_halo_box(runs, [&](const Box& box) {
      for (int component = 0; component < components; ++component) {
        if (reach.reads == nullptr || reach.reads(member_of(box, &Run::side), component)) {
          list(end, box, component);
        }
      }
    });
  }
  return plans;
}

}  // namespace lockstep::comm
