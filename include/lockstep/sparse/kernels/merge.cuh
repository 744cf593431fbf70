/// The GPU kernel that intersects columns of similar lengths by merge path.
#pragma once

#include "lockstep/sparse/kernels/merge_path.hpp"
#include "lockstep/sparse/kernels/warp.cuh"

namespace lockstep::sparse::detail {

inline constexpr Offset kMergeWarps = 4;

/// One warp computes each dot product. Row indices are merged in shared memory, a tile at a time,
/// and values are read only for the rows that match.
template <class S, class Row>
__global__ __launch_bounds__(kMergeWarps* kLanes) void merge(
    const __grid_constant__ BucketedDots dots) {
  struct Tile {
    std::array<Row, kTileSteps> left;
    std::array<Row, kTileSteps> right;
    std::array<Offset, kTileSteps> matches;
    Stage<S> stage;
  };
  __shared__ std::array<Tile, kMergeWarps> tiles;

  const Offset lane = threadIdx.x % kLanes;
  const Offset n = dots.bucket_starts[kMerge] + blockIdx.x * kMergeWarps + threadIdx.x / kLanes;
  if (n >= dots.bucket_starts[kMerge + 1]) {
    return;
  }
  Tile& own = tiles[threadIdx.x / kLanes];
  const ColumnPair<S, Row> columns(dots, dots.extents[dots.order[n]]);
  WarpSum<S> sum(own.stage);
  bool done = false;
  for (Offset s = 0, l = 0; s < columns.shorter.length && l < columns.longer.length && !done;) {
    const MergeTile<Row> tile{own.left.data(), own.right.data(),
                              min_offset(kTileSteps, columns.shorter.length - s),
                              min_offset(kTileSteps, columns.longer.length - l)};
    LOCKSTEP_UNROLL
    for (Offset step = 0; step < kLaneSteps; ++step) {
      const Offset p = step * kLanes + lane;
      own.left[p] = p < tile.left_length ? columns.shorter.rows[s + p] : 0;
      own.right[p] = p < tile.right_length ? columns.longer.rows[l + p] : 0;
    }
    __syncwarp();
    const Offset taken =
        __shfl_sync(kWholeWarp, tile.merge_lane(lane, own.matches.data()), kLanes - 1);
    __syncwarp();
    LOCKSTEP_NO_UNROLL
    for (Offset first = 0; first < taken && !done; first += kLanes) {
      const Offset p = first + lane;
      const bool found = p < taken && own.matches[p] != kNotFound;
      sum.take(found, found ? columns.term_at(s + p, l + own.matches[p]) : S::identity());
      sum.drain();
      done = sum.is_final();
    }
    __syncwarp();
    s += taken;
    l += tile.steps() - taken;
  }
  const Accumulator<S> total = sum.total();
  if (lane == 0) {
    total.store(dots, dots.order[n]);
  }
}

}  // namespace lockstep::sparse::detail
