/// The GPU kernel for columns of similar lengths.
#pragma once

#include "lockstep/sparse/kernels/merge_path.hpp"
#include "lockstep/sparse/kernels/warp.cuh"

namespace lockstep::sparse::detail {

inline constexpr Offset kMergeWarps = 4;

/// A warp for each entry. Rows are merged in shared memory; values are read only for matches.
template <class S, class Index>
__global__ __launch_bounds__(kMergeWarps* kLanes) void merge(const __grid_constant__ Batch batch) {
  struct Tile {
    std::array<Index, kTile> left;
    std::array<Index, kTile> right;
    std::array<Offset, kTile> partners;
  };
  __shared__ std::array<Tile, kMergeWarps> tiles;

  const Offset lane = threadIdx.x % kLanes;
  const Offset n = batch.buckets[kMerge] + blockIdx.x * kMergeWarps + threadIdx.x / kLanes;
  if (n >= batch.buckets[kMerge + 1]) {
    return;
  }
  Tile& own = tiles[threadIdx.x / kLanes];
  const Sides<S, Index> sides(batch, batch.jobs[batch.order[n]]);
  Sum<S> sum;
  bool done = false;
  for (Offset s = 0, l = 0; s < sides.shorter.length && l < sides.longer.length && !done;) {
    const MergeTile<Index> tile{own.left.data(), own.right.data(),
                                least(kTile, sides.shorter.length - s),
                                least(kTile, sides.longer.length - l)};
    LOCKSTEP_UNROLL
    for (Offset step = 0; step < kLaneSteps; ++step) {
      const Offset p = step * kLanes + lane;
      own.left[p] = p < tile.left_length ? sides.shorter.rows[s + p] : 0;
      own.right[p] = p < tile.right_length ? sides.longer.rows[l + p] : 0;
    }
    __syncwarp();
    const Offset taken = __shfl_sync(kWholeWarp, tile.walk(lane, own.partners.data()), kLanes - 1);
    __syncwarp();
    LOCKSTEP_NO_UNROLL
    for (Offset begin = s - s % kLanes; begin < s + taken && !done; begin += kLanes) {
      const Offset p = begin + lane - s;  // It wraps for places before the tile.
      if (p < taken && own.partners[p] != kNowhere) {
        sum.add(sides.term_at(s + p, l + own.partners[p]));
      }
      done = warp_is_done(sum);
    }
    s += taken;
    l += tile.steps() - taken;
  }
  sum = warp_total(sum);
  if (lane == 0) {
    sum.store(batch, batch.order[n]);
  }
}

}  // namespace lockstep::sparse::detail
