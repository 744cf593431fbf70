#include "comm/halo_plan.hpp"

#include <algorithm>

namespace lockstep::comm {
namespace {

/// Consecutive coordinates along one axis that one cell holds and one cell owns.
struct Run {
  int holder;
  int owner;
  int held_start;  ///< In the holder's coordinates.
  int owned_start;
  int length;
  bool in_halo;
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
                    .held_start = x,
                    .owned_start = global - lattice.start(axis, owner),
                    .length = std::min(lattice.start(axis, owner + 1) - global, extent + depth - x),
                    .in_halo = x < 0 || x >= extent});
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

/// Visits the halo boxes that the runs span. Holder and owner visit those that they share in the
/// same order, because each axis lists its runs in the holder's order.
template <class Visit>
void each_halo_box(const std::array<std::vector<Run>, kAxes>& runs, int axes, const Visit& visit) {
  for (const Run& t : runs[3]) {
    for (const Run& z : runs[2]) {
      for (const Run& y : runs[1]) {
        for (const Run& x : runs[0]) {
          const Box box{x, y, z, t};
          const auto outside = std::ranges::count_if(box, &Run::in_halo);
          if (outside > 0 && outside <= axes) {
            visit(box);
          }
        }
      }
    }
  }
}

Coords member_of(const Box& box, int Run::* member) {
  return {box[0].*member, box[1].*member, box[2].*member, box[3].*member};
}

}  // namespace

std::array<StagePlan, kStages> plan_halo(const Decomposition& lattice, Reach reach) {
  const Layout layout = lattice.layout(reach.depth);
  const StageBounds bounds = stage_bounds(lattice, reach.depth);
  std::array<StagePlan, kStages> plans;
  for (int stage = 0; stage < kStages; ++stage) {
    plans[stage].region = stage_region(bounds, stage, layout.extent);
  }

  const auto list = [&](auto runs_of, int Run::* peer, int Run::* start, auto side) {
    std::array<std::vector<Run>, kAxes> runs;
    for (int axis = 0; axis < kAxes; ++axis) {
      runs[axis] = runs_of(lattice, axis, lattice.cell()[axis], layout.halo[axis]);
    }
    each_halo_box(runs, reach.axes, [&](const Box& box) {
      const Run& time = box[kTime];
      const int slices = lattice.start(kTime, time.owner + 1) - lattice.start(kTime, time.owner);
      const int rank = lattice.rank_of(member_of(box, peer));
      const Site corner = layout.site(member_of(box, start)) - layout.first;
      for (int t = 0; t < time.length; ++t) {
        auto& sites = (plans[stage_of(bounds, time.owned_start + t, slices)].*side)[rank];
        const exec::Region slice{.extent = {box[0].length, box[1].length, box[2].length, 1},
                                 .first = t};
        exec::visit_rows(slice, 0, exec::row_count(slice),
                         [&](const Coords& x) { sites.push_back(corner + layout.site(x)); });
      }
    });
  };
  list(held_runs, &Run::owner, &Run::held_start, &StagePlan::received);
  list(owned_runs, &Run::holder, &Run::owned_start, &StagePlan::sent);
  return plans;
}

}  // namespace lockstep::comm
